package io.quorate.benchmarks.speed;

import java.io.Closeable;
import java.io.IOException;

/**
 * A running cluster of Quorate or of another system, on which a {@link Load} can be measured. Its service does no work.
 */
public interface Contender extends Closeable {
    Sample run(Load load) throws IOException, InterruptedException;
}
