package io.quorate.benchmarks.chaos;

/** Thrown when the cluster breaks a guarantee during a chaos run, as opposed to a problem of the harness itself. */
final class Failure extends RuntimeException {
    Failure(String explanation) {
        super(explanation);
    }
}
