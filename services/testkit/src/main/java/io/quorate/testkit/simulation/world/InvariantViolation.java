package io.quorate.testkit.simulation.world;

import org.jspecify.annotations.Nullable;

/** Thrown when a simulated run breaks one of the cluster's guarantees of safety or progress. */
public final class InvariantViolation extends AssertionError {
    InvariantViolation(String reason, @Nullable Throwable cause) {
        super(reason, cause);
    }
}
