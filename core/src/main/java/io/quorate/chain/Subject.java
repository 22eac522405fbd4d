package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import java.util.List;

/**
 * What a vote says: its kind, and the view, regency, instance and digest that it is for. The signature also covers the
 * cluster's id.
 */
public record Subject(Kind kind, long view, long regency, long instance, Digest digest) implements Encodable {
    /** The kinds of vote. */
    public enum Kind {
        WRITE,
        ACCEPT,
        STOP,
        STOPDATA;

        private static final List<Kind> ALL = List.of(values());
    }

    /** The subject of a STOP that asks for the given regency to begin. */
    public static Subject stop(long view, long regency) {
        return new Subject(Kind.STOP, view, regency, 0, Digest.ZERO);
    }

    public Subject as(Kind other) {
        return new Subject(other, view, regency, instance, digest);
    }

    public static Subject decode(Source source) throws MalformedException {
        return new Subject(
                source.getEnum(Kind.ALL),
                source.getNatural(),
                source.getNatural(),
                source.getNatural(),
                Digest.decode(source));
    }

    @Override
    public void encode(Sink sink) {
        sink.putEnum(kind).putLong(view).putLong(regency).putLong(instance).put(digest);
    }
}
