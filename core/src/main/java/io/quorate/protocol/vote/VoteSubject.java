package io.quorate.protocol.vote;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import java.util.List;

/**
 * What a vote says: its kind, and the view, regency, instance and digest that it is for. The signature also covers the
 * cluster's id.
 */
public record VoteSubject(Kind kind, long view, long regency, long instance, Digest digest) implements Encodable {
    /** The kinds of vote. */
    public enum Kind {
        WRITE,
        ACCEPT,
        STOP,
        STOPDATA;

        private static final List<Kind> ALL = List.of(values());
    }

    /** The subject of a STOP that asks for the given regency to begin. */
    public static VoteSubject stop(long view, long regency) {
        return new VoteSubject(Kind.STOP, view, regency, 0, Digest.ZERO);
    }

    public VoteSubject as(Kind other) {
        return new VoteSubject(other, view, regency, instance, digest);
    }

    public static VoteSubject decode(ByteReader reader) throws MalformedException {
        return new VoteSubject(
                reader.getEnum(Kind.ALL),
                reader.getNatural(),
                reader.getNatural(),
                reader.getNatural(),
                Digest.decode(reader));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putEnum(kind).putLong(view).putLong(regency).putLong(instance).put(digest);
    }
}
