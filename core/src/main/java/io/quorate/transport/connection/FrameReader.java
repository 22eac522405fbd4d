package io.quorate.transport.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.quorate.codec.MalformedException;
import io.quorate.flowcontrol.ConnectionBufferAccount;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Splits a stream of bytes into length-prefixed frames.
 *
 * <p>It allocates at most twice the bytes that have actually arrived, so a false length cannot make it allocate much.
 * However, it reserves the frame's whole length in the pool at once. Otherwise several large frames that arrive
 * together could keep evicting each other half way.
 */
public final class FrameReader {
    /** Receives the complete frames. */
    public interface Receiver {
        /** The greatest length that the next frame may have. */
        int frameLimit();

        /** Whether the reader must stop, and leave the remaining bytes unread. */
        default boolean isPaused() {
            return false;
        }

        /** The buffer is valid only during the call. */
        void onFrame(ByteBuffer frame) throws MalformedException, IOException;
    }

    private final ByteBufAllocator allocator;
    private final ConnectionBufferAccount buffers;
    private int lengthBytesRead;
    private int length;
    private @Nullable ByteBuf partial;
    private boolean reserved;

    public FrameReader(ByteBufAllocator allocator, ConnectionBufferAccount buffers) {
        this.allocator = allocator;
        this.buffers = buffers;
    }

    /** Consumes all the bytes, unless the receiver is paused. */
    public void read(ByteBuf in, Receiver receiver) throws MalformedException, IOException {
        while (!receiver.isPaused() && readLength(in)) {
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
            // The receiver may need the same room for the decoded message.
            giveBackRoom();
            receiver.onFrame(frame);
            release();
        }
    }

    public void release() {
        giveBackRoom();
        if (partial != null) {
            partial.release();
            partial = null;
        }
    }

    private void giveBackRoom() {
        if (reserved) {
            reserved = false;
            buffers.onReceived(length);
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
            reserved = buffers.tryReceive(length);
            if (!reserved) {
                throw new IOException("too many large frames are arriving at once");
            }
            partial = allocator.directBuffer(0);
        }
        int arrived = Math.min(in.readableBytes(), length - partial.readableBytes());
        int needed = partial.readableBytes() + arrived;
        if (needed > partial.capacity()) {
            partial.capacity((int) Math.min(length, 2L * needed));
        }
        return partial.writeBytes(in, arrived);
    }
}
