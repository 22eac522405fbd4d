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
 * Chooses the master: the member with the lowest id that is not being avoided. Every client prefers the same one, so
 * that writers meet at its locks, and what one client holds against a replica affects no other. Thread-safe.
 *
 * <p>A conflict may be honest contention or a lie, and the two cannot be told apart. But contention has winners, so a
 * conflict is held against a master only if no transaction on it has been confirmed in the meantime.
 */
final class Masters {
    static final int STRIKES = 3;
    static final Duration FIRST_ABSENCE = Duration.ofSeconds(10);
    private static final Duration LONGEST_ABSENCE = Duration.ofMinutes(10);
    private static final int ROLLBACKS_PER_CHECK = 8;
    private static final Logger LOG = LoggerFactory.getLogger(Masters.class);

    private final Supplier<List<Integer>> members;
    private final LongSupplier nanoTime;
    private final Map<Integer, Standing> standings = new HashMap<>();

    /** A master as one transaction took it, with the number of transactions that it had got right by then. */
    record Choice(int replica, long confirmations) {}

    private static final class Standing {
        long confirmations;
        int strikes;
        int rollbacks;
        long absenceNanos;
        long avoidedAtNanos;
    }

    Masters(Supplier<List<Integer>> members, LongSupplier nanoTime) {
        this.members = members;
        this.nanoTime = nanoTime;
    }

    /** The members, best first: those in good standing by id, then the others from the one avoided longest ago. */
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

    /** The replicas found that everything this master said in a transaction was true. */
    synchronized void onConfirmed(Choice master) {
        Standing standing = standingOf(master.replica());
        standing.confirmations++;
        standing.strikes = 0;
        standing.rollbacks = 0;
        if (!isAvoided(standing, nanoTime.getAsLong())) {
            standing.absenceNanos = 0;
        }
    }

    /** A transaction on this master came to nothing, in a way that may or may not be its fault. */
    synchronized void onDoubt(Choice master) {
        Standing standing = standingOf(master.replica());
        if (standing.confirmations == master.confirmations() && ++standing.strikes >= STRIKES) {
            avoid(master.replica(), STRIKES + " transactions in a row failed on it");
        }
    }

    /** Whether to check this rollback: lies that make an application give up would otherwise never come to light. */
    synchronized boolean onRollback(Choice master) {
        return ++standingOf(master.replica()).rollbacks % ROLLBACKS_PER_CHECK == 0;
    }

    /** Prefers the others for a while, which doubles each time until the replica gets a transaction right. */
    synchronized void avoid(int replica, String reason) {
        Standing standing = standingOf(replica);
        long now = nanoTime.getAsLong();
        if (!isAvoided(standing, now)) {
            standing.absenceNanos =
                    Math.min(LONGEST_ABSENCE.toNanos(), Math.max(FIRST_ABSENCE.toNanos(), 2 * standing.absenceNanos));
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
