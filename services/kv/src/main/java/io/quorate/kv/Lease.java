package io.quorate.kv;

import io.quorate.Client;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.SessionExpiredException;
import io.quorate.UnavailableException;
import io.quorate.kv.wire.Request;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A lease that a daemon thread of its own renews, three times in each time to live, until it is closed. Keys that are
 * {@linkplain Operation#put(byte[], byte[], long) put with it} are deleted when it ends. Thread-safe.
 */
public final class Lease implements AutoCloseable {
    private static final int RENEWALS_IN_A_LIFE = 3;
    private static final long RETRY_NANOS = 50_000_000;
    private static final long LONGEST_CALL_NANOS = 60_000_000_000L;

    private final Client client;
    private final long id;
    private final long lifeNanos;
    private final CountDownLatch over = new CountDownLatch(1);
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    /** When the last renewal that succeeded was sent. The replicas count from a later moment. */
    private volatile long renewedNanos;

    private volatile @Nullable Condition purpose;

    private Lease(Client client, long id, Duration timeToLive, long askedNanos) {
        this.client = client;
        this.id = id;
        this.lifeNanos = timeToLive.toNanos();
        this.renewedNanos = askedNanos;
    }

    static Lease keep(Client client, long id, Duration timeToLive, long askedNanos) {
        Lease lease = new Lease(client, id, timeToLive, askedNanos);
        // A client's first call also connects, which may have taken most of a short life.
        if (lease.remainingNanos() < lease.lifeNanos / 2) {
            lease.renew(client);
        }
        Thread keeper = new Thread(lease::keepAlive, "quorate-lease-" + id);
        keeper.setDaemon(true);
        keeper.start();
        return lease;
    }

    /** The lease's id, which is never given out again. */
    public long id() {
        return id;
    }

    /**
     * Whether a renewal was confirmed within the time to live, by this machine's clock. That can change before the
     * caller acts on it, and a faulty leader can move agreed time by up to {@code clock.tolerance}. So guard what
     * matters with a condition or a fencing token.
     */
    public boolean isAlive() {
        return over.getCount() > 0 && remainingNanos() > 0;
    }

    /** For how much longer {@link #isAlive} stays true if no further renewal is confirmed. */
    public Duration remaining() {
        return Duration.ofNanos(over.getCount() > 0 ? Math.max(0, remainingNanos()) : 0);
    }

    /** Completes when it is closed, is found revoked, or could not be renewed in time. It is never renewed after that. */
    public CompletableFuture<Void> ended() {
        return ended.copy();
    }

    /** Ends the lease and deletes its keys. If the cluster cannot be reached, that happens when its time runs out. */
    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        end();
        try {
            client.invoke(new Request.Revoke(id).encode());
        } catch (QuorateException e) {
            // Nothing renews it any more, so it expires.
        }
    }

    /** Has each renewal test a condition first, and the lease end if that is false. */
    void keepOnlyWhile(Condition condition) {
        purpose = condition;
    }

    private void keepAlive() {
        try {
            while (!over.await(nanosToNextRenewal(), TimeUnit.NANOSECONDS) && isAlive()) {
                try {
                    long patienceNanos = Math.max(1_000_000, Math.min(remainingNanos(), LONGEST_CALL_NANOS));
                    renew(client.withTimeout(Duration.ofNanos(patienceNanos)));
                } catch (UnavailableException | SessionExpiredException | RefusedException e) {
                    // There may be time for another try.
                }
            }
        } catch (InterruptedException | QuorateException e) {
            // Its holder learns of that from ended().
        } finally {
            end();
        }
    }

    private long nanosToNextRenewal() {
        long untilDue = lifeNanos / RENEWALS_IN_A_LIFE - (System.nanoTime() - renewedNanos);
        return untilDue > 0 ? untilDue : Math.min(RETRY_NANOS, lifeNanos / 20);
    }

    private void renew(Client through) {
        long sentNanos = System.nanoTime();
        Condition condition = purpose;
        boolean wanted = condition == null
                || Calls.reply(through.query(
                                Transaction.when(condition).request().encode()))
                        .readFlag();
        if (wanted
                && Calls.reply(through.invoke(new Request.Renew(id).encode())).readFlag()) {
            renewedNanos = sentNanos;
        } else {
            end();
        }
    }

    private long remainingNanos() {
        return lifeNanos - (System.nanoTime() - renewedNanos);
    }

    private void end() {
        over.countDown();
        ended.complete(null);
    }
}
