package io.quorate.tuples.wire;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.Map;

/**
 * The spaces in which an identity may read, and those in which it may do everything. Here the two lists hold names of
 * spaces, not of identities.
 */
public record Grants(Who readable, Who writable) {
    public static final Grants ALL = new Grants(Who.of(), Who.EVERYONE);
    public static final Grants NONE = new Grants(Who.of(), Who.of());

    /** Stands for every identity that has no grants of its own. */
    public static final String OTHERS = "*";

    /** The most identities in one page of a list. */
    public static final int PAGE = 64;

    public static String identity(String name) {
        return name.equals(OTHERS) ? name : Limits.name(name);
    }

    public static String readIdentity(Source in) throws MalformedException {
        return in.getBoolean() ? OTHERS : TupleEncoding.getName(in);
    }

    public static Sink writeIdentity(String identity, Sink out) {
        return identity.equals(OTHERS)
                ? out.putBoolean(true)
                : out.putBoolean(false).putString(identity);
    }

    public static Grants read(Source in) throws MalformedException {
        return new Grants(Who.read(in), Who.read(in));
    }

    public static Map.Entry<String, Grants> readEntry(Source in) throws MalformedException {
        return Map.entry(readIdentity(in), read(in));
    }

    public static void writeEntry(Map.Entry<String, Grants> entry, Sink out) {
        entry.getValue().write(writeIdentity(entry.getKey(), out));
    }

    public void write(Sink out) {
        readable.write(out);
        writable.write(out);
    }

    public boolean allows(String space, boolean writing) {
        return writable.includes(space) || (!writing && readable.includes(space));
    }

    public boolean allowsReadingEverySpace() {
        return readable.equals(Who.EVERYONE) || writable.equals(Who.EVERYONE);
    }
}
