package io.quorate.benchmarks.chaos;

/** Thrown when the cluster breaks a guarantee during a chaos run, as opposed to a problem of the harness itself. */
final class ChaosFailure extends RuntimeException {
    ChaosFailure(String explanation) {
        super(explanation);
    }
}
