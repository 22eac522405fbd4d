package io.quorate.tuples.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.Map;

/**
 * The spaces in which an identity may read, and those in which it may do everything. Here the two lists hold names of
 * spaces, not of identities.
 */
public record SpaceGrants(AllowList readable, AllowList writable) {
    public static final SpaceGrants ALL = new SpaceGrants(AllowList.of(), AllowList.EVERYONE);
    public static final SpaceGrants NONE = new SpaceGrants(AllowList.of(), AllowList.of());

    /** Stands for every identity that has no grants of its own. */
    public static final String OTHERS = "*";

    /** The most identities in one page of a list. */
    public static final int PAGE = 64;

    public static String identity(String name) {
        return name.equals(OTHERS) ? name : TupleLimits.name(name);
    }

    public static String readIdentity(ByteReader in) throws MalformedException {
        return in.getBoolean() ? OTHERS : TupleEncoding.getName(in);
    }

    public static ByteWriter writeIdentity(String identity, ByteWriter out) {
        return identity.equals(OTHERS)
                ? out.putBoolean(true)
                : out.putBoolean(false).putString(identity);
    }

    public static SpaceGrants read(ByteReader in) throws MalformedException {
        return new SpaceGrants(AllowList.read(in), AllowList.read(in));
    }

    public static Map.Entry<String, SpaceGrants> readEntry(ByteReader in) throws MalformedException {
        return Map.entry(readIdentity(in), read(in));
    }

    public static void writeEntry(Map.Entry<String, SpaceGrants> entry, ByteWriter out) {
        entry.getValue().write(writeIdentity(entry.getKey(), out));
    }

    public void write(ByteWriter out) {
        readable.write(out);
        writable.write(out);
    }

    public boolean allows(String space, boolean writing) {
        return writable.includes(space) || (!writing && readable.includes(space));
    }

    public boolean allowsReadingEverySpace() {
        return readable.equals(AllowList.EVERYONE) || writable.equals(AllowList.EVERYONE);
    }
}
