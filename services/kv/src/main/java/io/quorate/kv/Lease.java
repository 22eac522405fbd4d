package io.quorate.kv;

import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.codec.Source;
import io.quorate.kv.wire.Request;
import io.quorate.upkeep.Renewal;
import io.quorate.upkeep.Upkeep;
import io.quorate.upkeep.Waiting;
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
    private final Renewal renewal;
    private volatile @Nullable Condition purpose;

    private Lease(Upkeep upkeep, Duration timeToLive) {
        renewal = new Renewal(upkeep, System.nanoTime(), timeToLive, this::revoke);
    }

    /**
     * Asks for a lease and starts renewing it. The object is made before the request is sent, so that the lease is
     * revoked even if the caller is interrupted or the client is closed while the reply is on its way.
     */
    static Lease grant(Client client, Request.Grant request) {
        Upkeep upkeep = Upkeep.of(client);
        Duration timeToLive = Duration.ofMillis(request.lifeMillis());
        Lease lease = new Lease(upkeep, timeToLive);
        if (!lease.renewal.releaseWithClient()) {
            throw new RefusedException("The client is closed.");
        }
        try {
            lease.ask(upkeep.client(), request);
            Waiting.await(lease.granted);
            // A client's first call also has to connect, which may have used up most of a short time to live.
            if (lease.renewal.isHalfOver()) {
                Waiting.await(upkeep.ahead(lease::renew));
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
        purpose = condition;
    }

    private void ask(Client client, Request.Grant request) {
        var unused = new Calls(client, null)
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
        Calls calls = new Calls(client, null);
        Condition condition = purpose;
        CompletableFuture<Boolean> wanted = condition == null
                ? CompletableFuture.completedFuture(true)
                : calls.submit(Transaction.when(condition).request(), Source::getBoolean);
        return wanted.thenCompose(yes -> yes ? calls.submit(new Request.Renew(id()), Source::getBoolean) : wanted)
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
                        ? new Calls(client, null).submit(new Request.Revoke(id()), Source::getBoolean)
                        : CompletableFuture.completedFuture(false));
    }
}
