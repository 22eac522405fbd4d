package io.quorate.transport;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import java.nio.ByteBuffer;
import java.util.List;

/** The first frame in each direction. Its mark and format keep their place in every release. */
record Hello(Digest genesis, Purpose purpose) implements Encodable {
    static final int MOST_BYTES = 256;
    private static final int MARK = 0x51524154; // "QRAT"

    /** Which connection this is. */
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
