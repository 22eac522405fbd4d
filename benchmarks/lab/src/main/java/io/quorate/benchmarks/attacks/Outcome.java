package io.quorate.benchmarks.attacks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one trial measured.
 *
 * @param rates the correct callers' throughput
 * @param depositions how often each replica lost the lead, by its id
 * @param censorSeconds from the start of the censorship until its leader was replaced; null if that never happened
 * @param failedCalls the calls of correct clients that ended without their result
 * @param attacker what the faulty clients and follower did
 * @param replicasAlive whether every replica's process outlived the trial
 */
record Outcome(
        String name,
        int callers,
        FaultyReplica faultyReplica,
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
     * Calls a second.
     *
     * @param during in the measured part of the misbehaviour
     * @param perSecond in each second from its start
     */
    record Rates(double before, double during, double after, List<Long> perSecond) {
        /**
         * The better of the two undisturbed rates is the base. The first alone would flatter while the JVMs are still
         * getting faster, and the second alone while the cluster is still recovering.
         */
        double kept() {
            return during == 0 ? 0 : during / Math.max(before, after);
        }
    }

    /**
     * The attacker's use of the processors, which on one machine the others lack.
     *
     * @param cpuSeconds in all of the misbehaviour
     * @param cores in its measured part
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
        if (faultyReplica == FaultyReplica.LEADER && (censorSeconds == null || censorSeconds > MOST_CENSOR_SECONDS)) {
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

    /** One line for a person. */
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
                faultyReplica == FaultyReplica.LEADER ? censor : "",
                failedCalls,
                attacker.cores());
    }
}
