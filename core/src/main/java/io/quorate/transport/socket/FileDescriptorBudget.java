package io.quorate.transport.socket;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/**
 * Divides the process's file descriptors among its listening ports, so that no number of incoming connections can keep
 * a replica from opening a file or dialling a peer.
 *
 * <p>The ports share what is left of the limit after subtracting everything else that is open, each port's reserve, and
 * a margin of one eighth. This is measured again every second, because the application or the service may open any
 * number of files. Thread-safe.
 */
public final class FileDescriptorBudget {
    public static final FileDescriptorBudget OF_PROCESS = ofProcess();

    /**
     * The descriptors that a port gets for each unit of weight even when none are left, since a replica that accepts no
     * connection is useless.
     */
    private static final int LEAST_PER_WEIGHT = 2;

    private static final long REVIEW_MILLIS = 1000;

    /**
     * One port's request for a share of the descriptors.
     *
     * @param weight the size of its share, relative to the other ports'
     * @param reserve how many descriptors its owner may need at any moment, beyond those that are open
     * @param connections how many accepted connections are open
     * @param onShare is told, on the loop, how many connections the port may have
     */
    public record Claim(IoLoop loop, int weight, IntSupplier reserve, IntSupplier connections, IntConsumer onShare) {}

    private final LongSupplier limit;
    private final LongSupplier open;
    private final List<Claim> claims = new ArrayList<>();
    private long reviewedNanos;

    FileDescriptorBudget(LongSupplier limit, LongSupplier open) {
        this.limit = limit;
        this.open = open;
    }

    /** Uses the operating system's figures. Systems other than Unix have no such limit. */
    private static FileDescriptorBudget ofProcess() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? new FileDescriptorBudget(unix::getMaxFileDescriptorCount, () -> openCount(unix))
                : new FileDescriptorBudget(() -> Integer.MAX_VALUE, () -> 0);
    }

    private static long openCount(UnixOperatingSystemMXBean unix) {
        try {
            return unix.getOpenFileDescriptorCount();
        } catch (InternalError noneLeftToCountWith) {
            return unix.getMaxFileDescriptorCount();
        }
    }

    /** Registers a port. Its first share has been queued on its loop when this returns. */
    public synchronized void add(Claim claim) {
        if (!claims.contains(claim)) {
            claims.add(claim);
            claim.loop().every(REVIEW_MILLIS, this::reviewIfDue);
        }
        review();
    }

    public synchronized void remove(Claim claim) {
        claims.remove(claim);
    }

    private synchronized void reviewIfDue() {
        if (System.nanoTime() - reviewedNanos > TimeUnit.MILLISECONDS.toNanos(REVIEW_MILLIS / 2)) {
            review();
        }
    }

    /** Tells every claim its share now. */
    public synchronized void review() {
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
