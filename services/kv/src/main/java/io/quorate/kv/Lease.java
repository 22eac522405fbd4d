package io.quorate.kv;

import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.clientthreads.BackgroundCalls;
import io.quorate.clientthreads.LeaseRenewal;
import io.quorate.clientthreads.UninterruptibleWaits;
import io.quorate.codec.ByteReader;
import io.quorate.kv.wire.KvRequest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A lease that the client renews, three times in each time to live, until it or the client is closed. Keys that are
 * {@linkplain Operation#put(byte[], byte[], long) put with it} are deleted when it ends. Thread-safe.
 */
public final class Lease implements AutoCloseable {
    private record Granted(long id, long revision) {}

    private final CompletableFuture<Granted> granted = new CompletableFuture<>();
    private final LeaseRenewal renewal;
    private volatile @Nullable Condition renewalCondition;

    private Lease(BackgroundCalls background, Duration timeToLive) {
        renewal = new LeaseRenewal(background, System.nanoTime(), timeToLive, this::revoke);
    }

    /**
     * Asks for a lease and starts renewing it. The object is made before the request is sent, so that the lease is
     * revoked even if the caller is interrupted or the client is closed while the reply is on its way.
     */
    static Lease grant(Client client, KvRequest.GrantLease request) {
        BackgroundCalls background = BackgroundCalls.of(client);
        Duration timeToLive = Duration.ofMillis(request.lifeMillis());
        Lease lease = new Lease(background, timeToLive);
        if (!lease.renewal.releaseWithClient()) {
            throw new RefusedException("The client is closed.");
        }
        try {
            lease.ask(background.client(), request);
            UninterruptibleWaits.await(lease.granted);
            // A client's first call also has to connect, which may have used up most of a short time to live.
            if (lease.renewal.isHalfOver()) {
                UninterruptibleWaits.await(background.startRenewal(lease::renew));
            }
        } catch (RuntimeException e) {
            var unused = lease.renewal.abandon();
            throw e;
        }
        lease.renewal.keep(lease::renew);
        return lease;
    }

    /** The lease's id, which is never given out again. */
    public long id() {
        return granted.join().id();
    }

    /**
     * Whether a renewal was confirmed within the time to live, by this machine's clock. That can change before the
     * caller acts on it, and a faulty leader can move agreed time by up to {@code clock.tolerance}. So guard what
     * matters with a condition or a fencing token.
     */
    public boolean isAlive() {
        return !remaining().isZero();
    }

    /** For how much longer {@link #isAlive} stays true if no further renewal is confirmed. */
    public Duration remaining() {
        return renewal.remaining();
    }

    /** Completes when it is closed, is found revoked, or could not be renewed in time. It is never renewed after that. */
    public CompletableFuture<Void> ended() {
        return renewal.ended();
    }

    /**
     * Ends the lease and deletes its keys, on an interrupted thread too. If the cluster cannot be reached, the client
     * goes on trying until the lease's time has run out.
     */
    @Override
    public void close() {
        renewal.close();
    }

    /**
     * Returns the revision that the lease keeps readable if it belongs to a snapshot, and otherwise the store's
     * revision when it was granted.
     */
    long revision() {
        return granted.join().revision();
    }

    /** Makes each renewal test a condition first. The lease ends once the condition is false. */
    void keepOnlyWhile(Condition condition) {
        renewalCondition = condition;
    }

    private void ask(Client client, KvRequest.GrantLease request) {
        var unused = new KvRequestSender(client, null)
                .submit(request, reply -> new Granted(reply.getLong(), reply.getLong()))
                .whenComplete((result, failure) -> {
                    if (failure == null) {
                        granted.complete(result);
                    } else {
                        granted.completeExceptionally(failure);
                    }
                });
    }

    private CompletableFuture<Void> renew(Client client) {
        long sentNanos = System.nanoTime();
        KvRequestSender sender = new KvRequestSender(client, null);
        Condition condition = renewalCondition;
        Transaction check = condition == null ? null : Transaction.when(condition);
        CompletableFuture<Boolean> wanted = check == null
                ? CompletableFuture.completedFuture(true)
                : sender.submit(check.request(), reply -> check.outcome(reply).succeeded());
        return wanted.thenCompose(
                        yes -> yes ? sender.submit(new KvRequest.RenewLease(id()), ByteReader::getBoolean) : wanted)
                .thenAccept(alive -> {
                    if (alive) {
                        renewal.confirm(sentNanos);
                    } else {
                        renewal.end();
                    }
                });
    }

    /** Revokes the lease once its grant has completed. If the grant failed, there is no id to revoke. */
    private CompletableFuture<?> revoke(Client client) {
        return granted.handle((result, failure) -> failure == null)
                .thenCompose(exists -> exists
                        ? new KvRequestSender(client, null)
                                .submit(new KvRequest.RevokeLease(id()), ByteReader::getBoolean)
                        : CompletableFuture.completedFuture(false));
    }
}
