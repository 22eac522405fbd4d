package io.quorate.testkit.simulation.world;

import org.jspecify.annotations.Nullable;

/** The cluster broke one of its promises. */
public final class Violation extends AssertionError {
    Violation(String reason, @Nullable Throwable cause) {
        super(reason, cause);
    }
}
