package io.quorate.testkit.simulation.check;

import io.quorate.message.ParticipationState;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.Decision;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Checks on replicas that have no fault, or no longer have one: that they converge, keep the right time, free their
 * disks and go quiet when idle. Each method returns a description of what is wrong, or nothing.
 */
public final class HealthChecks {
    /** A running replica, with the state of its service. */
    public record Sample(int replica, ReplyMessage.StatusReport status, long state) {}

    /** A client keeps its session alive no more often than this many times in the session's timeout. */
    private static final int KEEP_ALIVES_PER_TIMEOUT = 4;

    private static final long CLOCK_TOLERANCE_MILLIS = 30_000;

    private HealthChecks() {}

    /** Checks that no leader has pushed the agreed time far past the clocks of the correct replicas. */
    public static Optional<String> agreedTime(BatchHeader decided, long latestClockMillis) {
        long aheadMillis = decided.timestampMillis() - latestClockMillis;
        return aheadMillis > CLOCK_TOLERANCE_MILLIS
                ? Optional.of("The time of instance " + decided.instance() + " is " + aheadMillis
                        + " ms ahead of every correct clock")
                : Optional.empty();
    }

    /**
     * Checks that a new batch has the date that the clocks show, whatever they showed before, apart from the error that
     * a lying leader may add.
     */
    public static Optional<String> date(BatchHeader fresh, long clockMillis) {
        long errorMillis = fresh.timestampMillis() - clockMillis;
        return Math.abs(errorMillis) > 5 * CLOCK_TOLERANCE_MILLIS
                ? Optional.of("The date of instance " + fresh.instance() + " is " + errorMillis + " ms from the clocks")
                : Optional.empty();
    }

    /** Checks that a replica stopped only because of an injected disk failure. */
    public static Optional<String> stop(int replica, Throwable cause, boolean diskFaultInjected) {
        for (Throwable link = cause; link != null && diskFaultInjected; link = link.getCause()) {
            if (link instanceof IOException) {
                return Optional.empty();
            }
        }
        return Optional.of("Replica " + replica + " stopped without an injected cause: " + cause);
    }

    /** Checks that all replicas vote in the same regency, have executed every decision, and have the same state. */
    public static Optional<String> convergence(List<Sample> samples, long decided) {
        Sample first = samples.get(0);
        for (Sample sample : samples) {
            ReplyMessage.StatusReport status = sample.status;
            String problem;
            if (status.standing() != ParticipationState.VOTING) {
                problem = "is not voting";
            } else if (status.decided() != decided || status.executed() != decided) {
                problem = "is not at instance " + decided;
            } else if (status.view() != first.status.view() || status.regency() != first.status.regency()) {
                problem = "is in another regency than replica " + first.replica;
            } else if (sample.state != first.state) {
                problem = "has another state than replica " + first.replica;
            } else {
                continue;
            }
            return Optional.of("Replica " + sample.replica + " " + problem + ": " + status);
        }
        return Optional.empty();
    }

    /**
     * Checks that old data is deleted. After many checkpoint periods a disk may hold three checkpoints and three
     * periods of log, as much log again in spare segments, and a few segments more.
     *
     * @param periodBytes what one period adds to the log
     */
    public static Optional<String> disk(
            int replica, long usedBytes, long periodBytes, long checkpointBytes, long segmentBytes) {
        long mostBytes = 3 * checkpointBytes + 2 * 3 * periodBytes + 8 * segmentBytes;
        return usedBytes > mostBytes
                ? Optional.of("Replica " + replica + " uses " + usedBytes + " bytes of its disk, and needs at most "
                        + mostBytes)
                : Optional.empty();
    }

    /**
     * Checks that an idle cluster changes no leader, and decides nothing but the expected keep-alives.
     *
     * @param sessionTimeouts how long the cluster was watched, as a multiple of the session timeout
     */
    public static Optional<String> quiet(List<Decision> decided, long newRegencies, double sessionTimeouts) {
        if (newRegencies > 0) {
            return Optional.of("The idle cluster changed its leader");
        }
        Map<SessionId, Integer> keepAlives = new HashMap<>();
        for (Decision decision : decided) {
            if (decision.batch().bundles().isEmpty()) {
                return Optional.of("The idle cluster decided an empty batch in instance " + decision.instance());
            }
            for (Bundle bundle : decision.batch().bundles()) {
                if (!(bundle instanceof RequestBundle requests) || requests.count() > 0) {
                    return Optional.of(
                            "The idle cluster decided more than keep-alives in instance " + decision.instance());
                }
                if (keepAlives.merge(requests.session(), 1, Integer::sum)
                        > 1 + KEEP_ALIVES_PER_TIMEOUT * sessionTimeouts) {
                    return Optional.of("An idle client keeps sending, as in instance " + decision.instance());
                }
            }
        }
        return Optional.empty();
    }
}
