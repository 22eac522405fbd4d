package io.quorate.transport;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/**
 * Divides a process's file descriptors among its ports, so that no number of connections can keep a replica from opening
 * a file or dialling a peer. The ports get only what is left after everything else that is open, after each one's
 * reserve, and after an eighth of the limit. That is measured again every second, because an embedder or a service may
 * open any number of files. Thread-safe.
 */
final class Descriptors {
    static final Descriptors OF_PROCESS = ofProcess();

    /** What each unit of weight gets even when nothing is left, since a replica that accepts nobody is of no use. */
    private static final int LEAST_PER_WEIGHT = 2;

    private static final long REVIEW_MILLIS = 1000;

    /**
     * One port's claim.
     *
     * @param weight its part of what is left, relative to the others
     * @param reserve the descriptors that its owner may need at any moment beyond those that are open
     * @param connections what it has accepted and not closed
     * @param onShare told on the loop how many connections it may have
     */
    record Claim(Loop loop, int weight, IntSupplier reserve, IntSupplier connections, IntConsumer onShare) {}

    private final LongSupplier limit;
    private final LongSupplier open;
    private final List<Claim> claims = new ArrayList<>();
    private long reviewedNanos;

    Descriptors(LongSupplier limit, LongSupplier open) {
        this.limit = limit;
        this.open = open;
    }

    /** A system that is no Unix has no such limit. */
    private static Descriptors ofProcess() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? new Descriptors(unix::getMaxFileDescriptorCount, () -> openCount(unix))
                : new Descriptors(() -> Integer.MAX_VALUE, () -> 0);
    }

    private static long openCount(UnixOperatingSystemMXBean unix) {
        try {
            return unix.getOpenFileDescriptorCount();
        } catch (InternalError noneLeftToCountWith) {
            return unix.getMaxFileDescriptorCount();
        }
    }

    /** The claim's first share is queued on its loop when this returns. */
    synchronized void add(Claim claim) {
        if (!claims.contains(claim)) {
            claims.add(claim);
            claim.loop().every(REVIEW_MILLIS, this::reviewIfDue);
        }
        review();
    }

    synchronized void remove(Claim claim) {
        claims.remove(claim);
    }

    private synchronized void reviewIfDue() {
        if (System.nanoTime() - reviewedNanos > TimeUnit.MILLISECONDS.toNanos(REVIEW_MILLIS / 2)) {
            review();
        }
    }

    /** Tells every claim its share now. */
    synchronized void review() {
        reviewedNanos = System.nanoTime();
        // Connections come and go during the count. The smaller number errs towards giving the ports less.
        long before = connections();
        long others = open.getAsLong() - Math.min(before, connections());
        long given = limit.getAsLong();
        // An unlimited number is reported as negative.
        long most = given < 0 ? Integer.MAX_VALUE : Math.min(given, Integer.MAX_VALUE);
        long reserves =
                claims.stream().mapToLong(claim -> claim.reserve().getAsInt()).sum();
        long left = most - most / 8 - Math.max(0, others) - reserves;
        long weights = claims.stream().mapToLong(Claim::weight).sum();
        for (Claim claim : claims) {
            int share = (int) Math.max(left * claim.weight() / weights, (long) LEAST_PER_WEIGHT * claim.weight());
            claim.loop().execute(() -> claim.onShare().accept(share));
        }
    }

    private long connections() {
        return claims.stream()
                .mapToLong(claim -> claim.connections().getAsInt())
                .sum();
    }
}
