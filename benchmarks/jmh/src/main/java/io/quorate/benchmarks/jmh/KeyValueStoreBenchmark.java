package io.quorate.benchmarks.jmh;

import io.quorate.kv.KeyValueClient;
import io.quorate.kv.KeyValueStore;
import io.quorate.testkit.SoloCluster;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Measures puts and gets of the key-value store through its client, without replication. The store has 100,000 keys
 * with values of 100 bytes.
 */
public class KeyValueStoreBenchmark extends JmhDefaults {
    private static final int KEYS = 100_000;

    private final SoloCluster<KeyValueStore> cluster = SoloCluster.of(KeyValueStore::new);
    private final KeyValueClient store = new KeyValueClient(cluster.client("client"));
    private final byte[][] keys =
            IntStream.range(0, KEYS).mapToObj(i -> JmhSamples.bytes(i, 12)).toArray(byte[][]::new);
    private final byte[] value = JmhSamples.bytes(0, 100);
    private final SplittableRandom random = new SplittableRandom(1);

    @Setup
    public void fill() {
        for (byte[] key : keys) {
            store.put(key, value);
        }
    }

    @TearDown
    public void close() {
        cluster.close();
    }

    @Benchmark
    public long put() {
        return store.put(keys[random.nextInt(KEYS)], value);
    }

    @Benchmark
    public byte[] get() {
        return store.get(keys[random.nextInt(KEYS)]).orElseThrow();
    }
}
