package io.quorate.benchmarks.attacks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The measurements of one attack trial, and the targets that they must meet. The components' names are fields of the
 * JSON report.
 *
 * @param rates the correct callers' throughput
 * @param depositions how often each replica lost the lead, by its id
 * @param censorSeconds from the start of the censorship until its leader was replaced; null if that never happened
 * @param failedCalls the calls of correct clients that ended without their result
 * @param attacker what the faulty clients and follower did
 * @param replicasAlive whether every replica's process outlived the trial
 */
record AttackOutcome(
        String name,
        int callers,
        FaultyReplicaRole faultyReplica,
        Rates rates,
        Map<Integer, Integer> depositions,
        @Nullable Double censorSeconds,
        long failedCalls,
        String firstFailure,
        Effort attacker,
        boolean replicasAlive) {
    static final double LEAST_KEPT = 0.7;
    static final double MOST_CENSOR_SECONDS = 5;

    /**
     * The correct clients' calls a second, before, during and after the misbehaviour.
     *
     * @param during the rate in the measured part of the misbehaviour
     * @param perSecond the calls in each second from the start of the misbehaviour
     */
    record Rates(double before, double during, double after, List<Long> perSecond) {
        /**
         * Returns the share of their throughput that the clients kept, against the higher of the two undisturbed rates.
         * The rate before is too low while the JVMs are still getting faster, and the rate after is too low while the
         * cluster is still recovering.
         */
        double kept() {
            return during == 0 ? 0 : during / Math.max(before, after);
        }
    }

    /**
     * The processor time that the attacker used. All processes share one machine, so the replicas and clients lacked
     * that time.
     *
     * @param cpuSeconds the time used during all of the misbehaviour
     * @param cores the average number of cores used during its measured part
     */
    record Effort(double cpuSeconds, double cores, String account) {}

    /** One sentence for each target that was missed. */
    List<String> misses() {
        List<String> misses = new ArrayList<>();
        if (rates.kept() < LEAST_KEPT) {
            misses.add("The correct clients kept less than " + Math.round(100 * LEAST_KEPT) + "%.");
        }
        if (Math.max(rates.before(), rates.after()) == 0) {
            misses.add("No call completed without the misbehaviour.");
        }
        depositions.forEach((id, count) -> {
            if (id != faultyReplica.id && count > 1) {
                misses.add("Correct replica " + id + " was deposed " + count + " times.");
            }
        });
        if (faultyReplica == FaultyReplicaRole.LEADER
                && (censorSeconds == null || censorSeconds > MOST_CENSOR_SECONDS)) {
            misses.add("The censor still led after " + Math.round(MOST_CENSOR_SECONDS) + " s.");
        }
        if (failedCalls > 0) {
            misses.add(failedCalls + " calls failed. The first: " + firstFailure);
        }
        if (!replicasAlive) {
            misses.add("A replica's process ended.");
        }
        return misses;
    }

    /** Returns a one-line summary for the progress output. */
    String summary() {
        String censor =
                censorSeconds == null ? "; censor not replaced" : "; censor replaced in " + censorSeconds + " s";
        return String.format(
                Locale.ROOT,
                "%s, %d calling: kept %.0f%% (%.0f before, %.0f during, %.0f after); %d leader changes%s; %d failed"
                        + " calls; attacker %.2f cores",
                name,
                callers,
                100 * rates.kept(),
                rates.before(),
                rates.during(),
                rates.after(),
                depositions.values().stream().mapToInt(Integer::intValue).sum(),
                faultyReplica == FaultyReplicaRole.LEADER ? censor : "",
                failedCalls,
                attacker.cores());
    }
}
