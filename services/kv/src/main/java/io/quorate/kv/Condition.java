package io.quorate.kv;

import static java.util.Objects.requireNonNull;

import io.quorate.kv.wire.KvCondition;
import io.quorate.kv.wire.StrictUtf8;

/**
 * Something about one key that a {@link Transaction} tests. Text is UTF-8. Arrays are not copied until it is sent. Any
 * thread may use it, any number of times.
 *
 * <p>A key has 1 to 65,536 bytes. Any other, or a negative revision, throws {@link IllegalArgumentException}.
 */
public final class Condition {
    final KvCondition check;

    private Condition(KvCondition check) {
        this.check = check;
    }

    /** The key is there. */
    public static Condition exists(byte[] key) {
        return revisionIs(key, 0).negated();
    }

    /** The key is there. */
    public static Condition exists(String key) {
        return exists(StrictUtf8.bytes(key));
    }

    /** The key is there, with this value. */
    public static Condition valueIs(byte[] key, byte[] value) {
        return new Condition(new KvCondition(key, requireNonNull(value, "value"), 0, false));
    }

    /** The key is there, with this value. */
    public static Condition valueIs(String key, String value) {
        return valueIs(StrictUtf8.bytes(key), StrictUtf8.bytes(value));
    }

    /** The key was last written at this {@linkplain Entry#revision revision}. That of a missing key is 0. */
    public static Condition revisionIs(byte[] key, long revision) {
        return new Condition(new KvCondition(key, null, revision, false));
    }

    /** The key was last written at this {@linkplain Entry#revision revision}. That of a missing key is 0. */
    public static Condition revisionIs(String key, long revision) {
        return revisionIs(StrictUtf8.bytes(key), revision);
    }

    /** The opposite condition. */
    public Condition negated() {
        return new Condition(new KvCondition(check.key(), check.value(), check.revision(), !check.negated()));
    }
}
