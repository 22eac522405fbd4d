package io.quorate.benchmarks.jmh;

import io.quorate.testkit.SoloCluster;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import io.quorate.tuples.service.TupleSpaceService;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Measures reads and takes of the tuple space through its client, without replication. The space has 100,000 tuples of
 * three fields, and a pattern matches on one field.
 */
public class TuplesBenchmark extends JmhDefaults {
    private static final int TUPLES = 100_000;

    private final SoloCluster<TupleSpaceService> cluster = SoloCluster.of(TupleSpaceService::new);
    private final TupleSpace space = new TupleSpace(cluster.client("client"));
    private final SplittableRandom random = new SplittableRandom(1);

    @Setup
    public void fill() {
        for (long i = 0; i < TUPLES; i++) {
            space.out(Tuple.of("job", i, "payload " + i));
        }
    }

    @TearDown
    public void close() {
        cluster.close();
    }

    @Benchmark
    public Tuple read() {
        return space.rdp(any()).orElseThrow();
    }

    @Benchmark
    public void takeAndPutBack() {
        space.out(space.inp(any()).orElseThrow());
    }

    private Pattern any() {
        return Pattern.of(Pattern.ANY, random.nextLong(TUPLES), Pattern.ANY);
    }
}
