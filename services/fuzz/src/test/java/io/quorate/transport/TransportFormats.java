package io.quorate.transport;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.flowcontrol.FlowControl;
import io.quorate.flowcontrol.FlowLimits;
import io.quorate.fuzz.FuzzedFormat;
import io.quorate.fuzz.MultipartInput;
import io.quorate.transport.connection.FrameReader;
import io.quorate.transport.handshake.HelloFrame;
import io.quorate.transport.tls.ConnectionRefusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The hello, and the cutting of a stream into frames.
 *
 * <p>The frames must not depend on how the stream is cut, and the reader may hold at most twice what has arrived and
 * must leak no buffer.
 */
public final class TransportFormats {
    private static final Digest GENESIS = new Digest(1, 2, 3, 4);
    private static final int FRAME_BYTES = 16 << 20;
    private static final UnpooledByteBufAllocator ALLOCATOR = new UnpooledByteBufAllocator(true, true);

    private TransportFormats() {}

    public static FuzzedFormat hello() {
        List<byte[]> samples = Stream.of(HelloFrame.Purpose.values())
                .map(purpose -> new HelloFrame(GENESIS, purpose).toBytes())
                .toList();
        return new FuzzedFormat("hello", TransportFormats::acceptsHello, samples);
    }

    /** Each piece of the input arrives by itself. */
    public static FuzzedFormat frames() {
        Encodable frames =
                writer -> writer.putBytes(new byte[9]).putBytes(new byte[0]).putBytes(new byte[300]);
        byte[] stream = frames.toBytes();
        List<byte[]> cut = List.of(
                Arrays.copyOf(stream, 2),
                Arrays.copyOfRange(stream, 2, 40),
                Arrays.copyOfRange(stream, 40, stream.length));
        return new FuzzedFormat(
                "frames",
                TransportFormats::acceptsStream,
                List.of(MultipartInput.join(List.of(stream)), MultipartInput.join(cut)));
    }

    private static boolean acceptsHello(byte[] frame) {
        try {
            assertArrayEquals(
                    frame,
                    new HelloFrame(GENESIS, HelloFrame.read(ByteBuffer.wrap(frame), GENESIS)).toBytes(),
                    "the round trip");
            return true;
        } catch (MalformedException | ConnectionRefusal refused) {
            return false;
        }
    }

    private static boolean acceptsStream(byte[] input) throws IOException {
        FlowControl flowControl = new FlowControl(FlowLimits.ofClient(FRAME_BYTES));
        FrameReader reader = new FrameReader(ALLOCATOR, flowControl.newPeer().open(() -> {}));
        Collector collector = new Collector();
        ByteBuffer arrived = ByteBuffer.allocate(input.length);
        boolean refused = false;
        try {
            for (byte[] piece : MultipartInput.split(input, 64)) {
                arrived.put(piece);
                reader.read(Unpooled.wrappedBuffer(piece), collector);
                assertTrue(
                        ALLOCATOR.metric().usedDirectMemory() <= 2L * arrived.position(),
                        "it holds over twice what arrived");
            }
        } catch (MalformedException e) {
            refused = true;
        } finally {
            reader.release();
        }
        assertEquals(0, ALLOCATOR.metric().usedDirectMemory(), "a buffer has leaked");
        assertEquals(0, flowControl.heldBytes(), "room has leaked");
        assertEquals(wholeFrames(arrived.flip()), collector.frames);
        assertEquals(
                arrived.remaining() >= Integer.BYTES && Integer.toUnsignedLong(arrived.getInt()) > FRAME_BYTES,
                refused);
        return !refused;
    }

    /** What the stream holds, however it was cut. It is left at the first length that no frame follows. */
    private static List<ByteBuffer> wholeFrames(ByteBuffer stream) {
        List<ByteBuffer> frames = new ArrayList<>();
        while (stream.remaining() >= Integer.BYTES) {
            int start = stream.position() + Integer.BYTES;
            int length = stream.getInt(stream.position());
            if (length < 0 || length > stream.limit() - start) {
                break;
            }
            frames.add(stream.slice(start, length));
            stream.position(start + length);
        }
        return frames;
    }

    private static final class Collector implements FrameReader.Receiver {
        final List<ByteBuffer> frames = new ArrayList<>();

        @Override
        public int frameLimit() {
            return FRAME_BYTES;
        }

        @Override
        public void onFrame(ByteBuffer frame) {
            frames.add(ByteBuffer.allocate(frame.remaining()).put(frame).flip());
        }
    }
}
