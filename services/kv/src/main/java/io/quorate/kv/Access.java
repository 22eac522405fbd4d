package io.quorate.kv;

import io.quorate.kv.wire.PrefixGrants;
import io.quorate.kv.wire.StrictUtf8;
import java.util.List;
import java.util.stream.Stream;

/**
 * The prefixes that an identity may read, and those that it may read and write. The empty prefix is all. Immutable.
 *
 * <p>It holds at most 100 prefixes, of at most 1,024 bytes each. Adding one past that throws {@link
 * IllegalArgumentException}.
 */
public final class Access {
    /** In an identity's place: every identity that has no access of its own. In a new cluster they have none. */
    public static final String OTHERS = PrefixGrants.OTHERS;

    final PrefixGrants grants;

    Access(PrefixGrants grants) {
        this.grants = grants;
    }

    /** No access at all, to start from. */
    public static Access none() {
        return new Access(PrefixGrants.NONE);
    }

    /** This access, and reading the keys that start with a prefix. */
    public Access read(byte[] prefix) {
        return new Access(new PrefixGrants(with(grants.readable(), prefix), grants.writable()));
    }

    /** This access, and reading the keys that start with a prefix in UTF-8. */
    public Access read(String prefix) {
        return read(StrictUtf8.bytes(prefix));
    }

    /** This access, and reading and writing the keys that start with a prefix. */
    public Access write(byte[] prefix) {
        return new Access(new PrefixGrants(grants.readable(), with(grants.writable(), prefix)));
    }

    /** This access, and reading and writing the keys that start with a prefix in UTF-8. */
    public Access write(String prefix) {
        return write(StrictUtf8.bytes(prefix));
    }

    /** The prefixes that were given for reading. */
    public List<byte[]> readable() {
        return grants.readable().stream().map(byte[]::clone).toList();
    }

    /** The prefixes that were given for reading and writing. */
    public List<byte[]> writable() {
        return grants.writable().stream().map(byte[]::clone).toList();
    }

    /** Whether it allows writing this key. */
    public boolean mayWrite(byte[] key) {
        return grants.allows(key, true);
    }

    private static List<byte[]> with(List<byte[]> prefixes, byte[] prefix) {
        return Stream.concat(prefixes.stream(), Stream.of(prefix.clone())).toList();
    }
}
