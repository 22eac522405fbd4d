package io.quorate.transport.handshake;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.transport.tls.ConnectionRefusal;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The first frame that each end sends after the TLS handshake. It names the wire format, the cluster and the purpose of
 * the connection. The magic number and the format come first in every release, so that any two releases can tell that
 * they are incompatible.
 */
public record HelloFrame(Digest genesis, Purpose purpose) implements Encodable {
    static final int MOST_BYTES = 256;
    private static final int MARK = 0x51524154; // "QRAT"

    /**
     * What the connection is for: ordering between replicas, transfers between replicas, a client's requests, or proofs
     * of views.
     */
    public enum Purpose {
        ORDERING,
        BULK,
        CLIENT,
        INTRODUCTION
    }

    /** Reads the other end's hello, which must be of this release's format and this cluster. */
    public static Purpose read(ByteBuffer frame, Digest genesis) throws MalformedException, ConnectionRefusal {
        ByteReader reader = new ByteReader(frame);
        ByteReader.require(reader.getInt() == MARK, "the first frame is no hello");
        int format = reader.getInt();
        if (format != Message.FORMAT) {
            throw ConnectionRefusal.foreign(
                    "it speaks wire format " + format + ", and this release speaks " + Message.FORMAT);
        }
        if (!Digest.decode(reader).equals(genesis)) {
            throw ConnectionRefusal.foreign("it belongs to another cluster");
        }
        return ByteReader.whole(frame, rest -> rest.getEnum(List.of(Purpose.values())));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putInt(MARK).putInt(Message.FORMAT).put(genesis).putEnum(purpose);
    }
}
