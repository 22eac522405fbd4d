package io.quorate.transport.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.quorate.codec.Encodable;
import io.quorate.flowcontrol.FlowControl;
import io.quorate.flowcontrol.FlowLimits;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class FrameReaderTest implements FrameReader.Receiver {
    private static final int POOL_BYTES = 1 << 20;

    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);
    private final FlowControl flowControl =
            new FlowControl(new FlowLimits(POOL_BYTES, 0, POOL_BYTES, POOL_BYTES, 0, 0, 0));
    private final FrameReader reader = newReader();
    private final List<byte[]> frames = new ArrayList<>();

    private FrameReader newReader() {
        return new FrameReader(allocator, flowControl.newPeer().open(() -> {}));
    }

    @Override
    public int frameLimit() {
        return 256 << 20;
    }

    @Override
    public void onFrame(ByteBuffer frame) {
        byte[] bytes = new byte[frame.remaining()];
        frame.get(bytes);
        frames.add(bytes);
    }

    @Property(seed = "1", tries = 200)
    void framesComeOutTheSameHoweverTheStreamIsCut(
            @ForAll @Size(max = 8) List<byte[]> sent, @ForAll @IntRange(min = 1, max = 50) int step) throws Exception {
        frames.clear();
        Encodable all = writer -> sent.forEach(writer::putBytes);
        byte[] stream = all.toBytes();
        for (int at = 0; at < stream.length; at += step) {
            reader.read(Unpooled.wrappedBuffer(stream, at, Math.min(step, stream.length - at)), this);
        }
        assertThat(frames).containsExactlyElementsOf(sent);
        assertThat(allocator.metric().usedDirectMemory()).isZero();
    }

    @Test
    void memoryFollowsTheBytesThatArriveUpToTheSharedPool() throws Exception {
        reader.read(Unpooled.buffer().writeInt(POOL_BYTES * 3 / 4).writeZero(1000), this);
        assertThat(allocator.metric().usedDirectMemory()).isBetween(1000L, 2000L);
        reader.read(Unpooled.wrappedBuffer(new byte[POOL_BYTES / 4]), this);
        assertThatThrownBy(() -> newReader().read(Unpooled.buffer().writeInt(POOL_BYTES * 3 / 4), this))
                .hasMessageContaining("too many large frames");
        reader.release();
        assertThat(flowControl.heldBytes()).isZero();
        assertThat(allocator.metric().usedDirectMemory()).isZero();
    }
}
