package io.quorate.benchmarks.jmh;

import io.quorate.crypto.Digest;
import org.openjdk.jmh.annotations.Benchmark;

/** Measures SHA-256 on 128 bytes, about the size of a batch header, and on 4,096 bytes, the size of a large request. */
public class DigestsBenchmark extends JmhDefaults {
    private final byte[] small = JmhSamples.bytes(1, 128);
    private final byte[] large = JmhSamples.bytes(1, 4096);

    @Benchmark
    public Digest of128Bytes() {
        return Digest.of(small);
    }

    @Benchmark
    public Digest of4096Bytes() {
        return Digest.of(large);
    }
}
