package io.quorate.benchmarks.speed;

import java.io.Closeable;
import java.io.IOException;

/**
 * A running cluster of Quorate or of another system, on which a {@link LoadSpec} can be measured. Its service does no work.
 */
public interface BenchmarkedSystem extends Closeable {
    SpeedSample run(LoadSpec load) throws IOException, InterruptedException;
}
