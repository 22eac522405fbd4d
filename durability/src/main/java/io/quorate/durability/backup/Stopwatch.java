package io.quorate.durability.backup;

/** Measures the time since it was created. */
final class Stopwatch {
    private final long startNanos = System.nanoTime();

    long millis() {
        return (System.nanoTime() - startNanos) / 1_000_000;
    }
}
