package io.quorate.transport;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The first frame that each end sends after the TLS handshake. It names the wire format, the cluster and the purpose of
 * the connection. The magic number and the format come first in every release, so that any two releases can tell that
 * they are incompatible.
 */
record Hello(Digest genesis, Purpose purpose) implements Encodable {
    static final int MOST_BYTES = 256;
    private static final int MARK = 0x51524154; // "QRAT"

    /**
     * What the connection is for: ordering between replicas, transfers between replicas, a client's requests, or proofs
     * of views.
     */
    enum Purpose {
        ORDERING,
        BULK,
        CLIENT,
        INTRODUCTION
    }

    /** Reads the other end's hello, which must be of this release's format and this cluster. */
    static Purpose read(ByteBuffer frame, Digest genesis) throws MalformedException, Refusal {
        Source source = new Source(frame);
        Source.require(source.getInt() == MARK, "the first frame is no hello");
        int format = source.getInt();
        if (format != Message.FORMAT) {
            throw Refusal.foreign("it speaks wire format " + format + ", and this release speaks " + Message.FORMAT);
        }
        if (!Digest.decode(source).equals(genesis)) {
            throw Refusal.foreign("it belongs to another cluster");
        }
        return Source.whole(frame, rest -> rest.getEnum(List.of(Purpose.values())));
    }

    @Override
    public void encode(Sink sink) {
        sink.putInt(MARK).putInt(Message.FORMAT).put(genesis).putEnum(purpose);
    }
}
