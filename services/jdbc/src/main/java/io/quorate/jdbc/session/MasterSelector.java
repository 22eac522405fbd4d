package io.quorate.jdbc.session;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the master, which is the replica that runs a transaction's statements before its commit. It is the member
 * with the lowest id that this client is not avoiding. Thread-safe.
 *
 * <p>Every client prefers the same replica, so that writers of one row queue at its locks and do not conflict at
 * commit. Each client keeps its own record of which replicas to avoid, so a faulty client cannot turn others against a
 * correct master.
 *
 * <p>A failed commit may come from honest contention or from a lie, and the driver cannot tell which. Under contention
 * some transactions do commit, however. So a conflict counts against a master only if none of its transactions has been
 * confirmed since the failed one chose it.
 */
final class MasterSelector {
    /** A master is avoided after this many failed transactions in a row. */
    static final int STRIKES = 3;

    static final Duration FIRST_AVOIDANCE = Duration.ofSeconds(10);
    private static final Duration LONGEST_AVOIDANCE = Duration.ofMinutes(10);
    private static final int ROLLBACKS_PER_CHECK = 8;
    private static final Logger LOG = LoggerFactory.getLogger(MasterSelector.class);

    private final Supplier<List<Integer>> members;
    private final LongSupplier nanoTime;
    private final Map<Integer, Standing> standings = new HashMap<>();

    /** The master that a transaction chose, and how many of that master's transactions had been confirmed by then. */
    record Choice(int replica, long confirmations) {}

    private static final class Standing {
        long confirmations;
        int strikes;
        int rollbacks;
        long absenceNanos;
        long avoidedAtNanos;
    }

    MasterSelector(Supplier<List<Integer>> members, LongSupplier nanoTime) {
        this.members = members;
        this.nanoTime = nanoTime;
    }

    /**
     * Returns the members in order of preference: those that are not avoided by id, and then the others, starting with
     * the one that was last avoided longest ago.
     */
    synchronized List<Integer> ranked() {
        List<Integer> ranked = new ArrayList<>(members.get());
        standings.keySet().retainAll(ranked);
        long now = nanoTime.getAsLong();
        ranked.sort(Comparator.comparingLong(replica -> {
            Standing standing = standingOf(replica);
            return isAvoided(standing, now) ? standing.avoidedAtNanos - now : Long.MIN_VALUE;
        }));
        return ranked;
    }

    synchronized Choice choose() {
        int replica = ranked().get(0);
        return new Choice(replica, standingOf(replica).confirmations);
    }

    /** Records that the replicas have confirmed every answer that this master gave in a transaction. */
    synchronized void onConfirmed(Choice master) {
        Standing standing = standingOf(master.replica());
        standing.confirmations++;
        standing.strikes = 0;
        standing.rollbacks = 0;
        if (!isAvoided(standing, nanoTime.getAsLong())) {
            standing.absenceNanos = 0;
        }
    }

    /** Records that a transaction on this master has failed in a way that may or may not be the master's fault. */
    synchronized void onDoubt(Choice master) {
        Standing standing = standingOf(master.replica());
        if (standing.confirmations == master.confirmations() && ++standing.strikes >= STRIKES) {
            avoid(master.replica(), STRIKES + " transactions in a row failed on it");
        }
    }

    /**
     * Records a rollback, and returns whether the replicas should check that transaction's answers anyway. Without such
     * checks, lies that make an application roll back would never be detected.
     */
    synchronized boolean onRollback(Choice master) {
        return ++standingOf(master.replica()).rollbacks % ROLLBACKS_PER_CHECK == 0;
    }

    /**
     * Prefers the other replicas for a while. The period doubles each time, until one of this replica's transactions is
     * confirmed.
     */
    synchronized void avoid(int replica, String reason) {
        Standing standing = standingOf(replica);
        long now = nanoTime.getAsLong();
        if (!isAvoided(standing, now)) {
            standing.absenceNanos = Math.min(
                    LONGEST_AVOIDANCE.toNanos(), Math.max(FIRST_AVOIDANCE.toNanos(), 2 * standing.absenceNanos));
            LOG.info("Avoiding replica {} as master: {}.", replica, reason);
        }
        standing.avoidedAtNanos = now;
        standing.strikes = 0;
    }

    private static boolean isAvoided(Standing standing, long now) {
        return standing.absenceNanos > 0 && now - standing.avoidedAtNanos < standing.absenceNanos;
    }

    private Standing standingOf(int replica) {
        return standings.computeIfAbsent(replica, unknown -> new Standing());
    }
}
