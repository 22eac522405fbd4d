package io.quorate.transport;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.quorate.codec.MalformedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Cuts a stream into frames. It holds at most twice the bytes that have arrived, whatever a length promises. */
final class FrameReader {
    /** Takes the frames. */
    interface Receiver {
        /** The length that the next frame may have. */
        int frameLimit();

        /** The buffer is valid only during the call. */
        void onFrame(ByteBuffer frame) throws MalformedException;
    }

    private final ByteBufAllocator allocator;
    private final Allowance allowance;
    private int lengthBytesRead;
    private int length;
    private @Nullable ByteBuf partial;
    private int reserved;

    FrameReader(ByteBufAllocator allocator, Allowance allowance) {
        this.allocator = allocator;
        this.allowance = allowance;
    }

    void read(ByteBuf in, Receiver receiver) throws MalformedException, IOException {
        while (readLength(in)) {
            if (length < 0 || length > receiver.frameLimit()) {
                throw new MalformedException("a frame of " + Integer.toUnsignedString(length) + " bytes is past the "
                        + receiver.frameLimit() + " allowed; is request.max-bytes the same at both ends?");
            }
            ByteBuffer frame;
            if (partial == null && in.readableBytes() >= length) {
                frame = in.nioBuffer(in.readerIndex(), length);
                in.skipBytes(length);
            } else {
                ByteBuf gathered = gather(in);
                if (gathered.readableBytes() < length) {
                    return;
                }
                frame = gathered.nioBuffer();
            }
            lengthBytesRead = 0;
            receiver.onFrame(frame);
            release();
        }
    }

    void release() {
        if (partial != null) {
            partial.release();
            partial = null;
            allowance.giveBack(reserved);
            reserved = 0;
        }
    }

    private boolean readLength(ByteBuf in) {
        for (; lengthBytesRead < Integer.BYTES && in.isReadable(); lengthBytesRead++) {
            length = (length << 8) | in.readUnsignedByte();
        }
        return lengthBytesRead == Integer.BYTES;
    }

    private ByteBuf gather(ByteBuf in) throws IOException {
        if (partial == null) {
            partial = allocator.directBuffer(0);
        }
        int arrived = Math.min(in.readableBytes(), length - partial.readableBytes());
        int needed = partial.readableBytes() + arrived;
        if (needed > reserved) {
            int capacity = (int) Math.min(length, 2L * needed);
            if (!allowance.take(capacity - reserved, length)) {
                throw new IOException("too many large frames are arriving at once");
            }
            reserved = capacity;
            partial.capacity(capacity);
        }
        return partial.writeBytes(in, arrived);
    }
}
