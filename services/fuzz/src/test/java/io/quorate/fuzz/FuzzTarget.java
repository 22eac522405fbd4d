package io.quorate.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Runs several formats under one fuzzer. An input's first byte picks the format, and the rest is given to its decoder.
 * A decoder that allocates more than its format allows fails the test, just as one that throws does.
 */
final class FuzzTarget {

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final List<FuzzedFormat> formats;
    private final long[] tried;
    private final long[] accepted;

    FuzzTarget(FuzzedFormat... formats) {
        this.formats = List.of(formats);
        tried = new long[formats.length];
        accepted = new long[formats.length];
    }

    /**
     * Returns every format's samples as inputs, and checks that each is accepted. From a refused sample the fuzzer
     * would rarely get past the decoder's first check.
     */
    Stream<byte[]> seeds() throws Exception {
        List<byte[]> seeds = new ArrayList<>();
        for (int i = 0; i < formats.size(); i++) {
            FuzzedFormat format = formats.get(i);
            for (byte[] sample : format.samples()) {
                assertTrue(format.check().accepts(sample), () -> "A sample of " + format.name() + " is refused");
                seeds.add(ByteBuffer.allocate(1 + sample.length)
                        .put((byte) i)
                        .put(sample)
                        .array());
            }
        }
        return seeds.stream();
    }

    void run(byte[] input) throws Exception {
        if (input.length == 0) {
            return;
        }
        int index = Byte.toUnsignedInt(input[0]) % formats.size();
        FuzzedFormat format = formats.get(index);
        byte[] content = Arrays.copyOfRange(input, 1, input.length);
        long mostBytes = format.fixedBytes() + format.bytesPerByte() * content.length;
        long startBytes = THREADS.getCurrentThreadAllocatedBytes();
        tried[index]++;
        accepted[index] += format.check().accepts(content) ? 1 : 0;
        if (THREADS.getCurrentThreadAllocatedBytes() - startBytes > mostBytes) {
            // A path that is taken for the first time loads classes, so only a second run counts.
            startBytes = THREADS.getCurrentThreadAllocatedBytes();
            var unused = format.check().accepts(content);
            long bytes = THREADS.getCurrentThreadAllocatedBytes() - startBytes;
            assertTrue(
                    bytes <= mostBytes, () -> format.name() + " allocated " + bytes + " bytes for " + content.length);
        }
    }

    void report() {
        for (int i = 0; i < formats.size(); i++) {
            System.out.printf(
                    Locale.ROOT,
                    "Format %s: %d inputs, %d accepted%n",
                    formats.get(i).name(),
                    tried[i],
                    accepted[i]);
        }
    }
}
