package io.quorate.testkit.simulation.check;

import java.util.Locale;
import java.util.Optional;

/**
 * Checks that under attack each correct client keeps at least 70% of its fair share of the throughput that it had
 * before, and loses no call or result.
 */
public final class ThroughputChecker {
    private static final double FLOOR = 0.7;

    /** How many of one client's calls succeeded and failed in a span of time. */
    public record Rate(int successes, int failures, long millis) {
        double perSecond() {
            return 1000.0 * successes / millis;
        }
    }

    private ThroughputChecker() {}

    /**
     * Says what is wrong with this client's rates, if anything.
     *
     * @param share the part of the cluster that is due to the correct clients. It is less than 1 only beside identities
     *     whose calls are real work, since a replica cannot know that they mean harm.
     */
    public static Optional<String> shortfall(String client, Rate unattacked, Rate attacked, double share) {
        if (unattacked.successes == 0) {
            return Optional.of(client + " finished no call before the attack");
        }
        if (unattacked.failures + attacked.failures > 0) {
            return Optional.of(client + " lost " + (unattacked.failures + attacked.failures) + " calls or results");
        }
        if (attacked.perSecond() < FLOOR * share * unattacked.perSecond()) {
            return Optional.of(String.format(
                    Locale.ROOT,
                    "%s fell from %.1f to %.1f calls a second under attack, which is below %.0f%%",
                    client,
                    unattacked.perSecond(),
                    attacked.perSecond(),
                    100 * FLOOR * share));
        }
        return Optional.empty();
    }
}
