package io.quorate.benchmarks.speed;

import java.io.Closeable;
import java.io.IOException;

/** A running cluster of some system, with a service that does no work. */
public interface Contender extends Closeable {
    Sample run(Load load) throws IOException, InterruptedException;
}
