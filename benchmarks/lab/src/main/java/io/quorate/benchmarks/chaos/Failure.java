package io.quorate.benchmarks.chaos;

/** The cluster broke a promise. */
final class Failure extends RuntimeException {
    Failure(String explanation) {
        super(explanation);
    }
}
