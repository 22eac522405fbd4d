package io.quorate.transport.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.message.Message;
import io.quorate.message.MessageCodec;
import io.quorate.transport.socket.IoLoop;
import org.jspecify.annotations.Nullable;

/**
 * Encodes messages directly into pooled buffers, and queues them on connections. A message that is sent to several
 * connections in a row is encoded only once. A message for which no connection has space is only measured, so a slow
 * receiver does not cost the sender any encoding.
 */
public final class FrameWriter {
    private final IoLoop home;
    private @Nullable Message lastMessage;
    private @Nullable ByteBuf lastFrame;

    public FrameWriter(IoLoop home) {
        this.home = home;
    }

    /** Encodes the length and then the content, into a buffer that the caller must release. */
    public static ByteBuf frame(Encodable content, int length) {
        int size = Integer.BYTES + length;
        ByteBuf frame = ByteBufAllocator.DEFAULT.directBuffer(size, size).writeInt(length);
        content.encode(ByteWriter.into(frame.internalNioBuffer(Integer.BYTES, length)));
        return frame.writerIndex(size);
    }

    /**
     * Sends a message, or drops it if the connection is null. Any thread may call this, but an encoding is reused only
     * on the home loop.
     */
    @SuppressWarnings("ReferenceEquality")
    public // Comparing contents would cost as much as encoding them.
    void send(@Nullable FramedConnection connection, Message message) {
        if (connection == null) {
            return;
        }
        if (!home.isCurrent()) {
            connection.send(MessageCodec.of(message));
            return;
        }
        ByteBuf frame = message == lastMessage ? lastFrame : null;
        Encodable content = MessageCodec.of(message);
        int length = frame == null ? content.encodedBytes() : frame.readableBytes() - Integer.BYTES;
        if (!connection.reserve(length) || (lastFrame == null && !home.offer(this::forget))) {
            return;
        }
        if (frame == null) {
            forget();
            frame = frame(content, length);
            lastFrame = frame;
            lastMessage = message;
        }
        connection.sendReserved(frame.retainedSlice());
    }

    private void forget() {
        if (lastFrame != null) {
            lastFrame.release();
        }
        lastFrame = null;
        lastMessage = null;
    }
}
