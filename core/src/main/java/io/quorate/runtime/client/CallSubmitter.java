package io.quorate.runtime.client;

import io.quorate.RefusedException;
import io.quorate.client.ClientCall;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Accepts calls on their callers' threads, and queues them for the client's event loop.
 *
 * <p>Every call first reserves capacity in a {@link InFlightLimit}, which bounds the memory that unfinished calls hold. An
 * application's thread waits for capacity until its deadline. Threads that must not wait have separate limits to fall
 * back on, and are refused at once if those are full too.
 */
public final class CallSubmitter {
    /** Who makes a call. That decides on which thread its future completes, and whether it may wait for capacity. */
    enum Purpose {
        APPLICATION(ClientCall.Rank.ORDINARY),

        /** A call that a bundled client, such as the key-value store's, makes on a thread of the application. */
        LIBRARY(ClientCall.Rank.ORDINARY),
        /**
         * A bundled client's call to one replica. Its future completes on the event loop, which saves a change of
         * thread.
         */
        LIBRARY_DIRECT(ClientCall.Rank.ORDINARY),

        /** A call by which a bundled client continues a long wait, made on a thread that must not block. */
        REPETITION(ClientCall.Rank.ORDINARY),

        CLEAN_UP(ClientCall.Rank.CLEAN_UP),
        RENEWAL(ClientCall.Rank.RENEWAL);

        final ClientCall.Rank rank;

        Purpose(ClientCall.Rank rank) {
            this.rank = rank;
        }
    }

    private final ClientEngine engine;
    private final int maxRequestBytes;
    private final LongSupplier now;
    private final InFlightLimit mainLimit = new InFlightLimit();

    /**
     * Used by an action chained to a future when the main limit is reached. The action cannot wait for capacity,
     * because its own thread is the one that frees capacity.
     */
    private final InFlightLimit chainedActionLimit = new InFlightLimit();

    /**
     * Used by renewals, clean-ups and repetitions when the main limit is reached, so that the application's load cannot
     * make it lose a lease.
     */
    private final InFlightLimit backgroundLimit = new InFlightLimit();

    public CallSubmitter(ClientEngine engine, int maxRequestBytes) {
        this.engine = engine;
        this.maxRequestBytes = maxRequestBytes;
        this.now = engine::now;
    }

    byte[] call(RequestKind operation, byte[] payload, long deadlineMillis) {
        return call(operation, payload, deadlineMillis, call -> {});
    }

    byte[] call(RequestKind operation, byte[] payload, long deadlineMillis, Consumer<ClientCall> configure) {
        InFlightLimit taken = reserveCapacity(Purpose.APPLICATION, payload, deadlineMillis);
        BlockingCall call = new BlockingCall(operation, payload.clone(), deadlineMillis, taken, engine.reachability());
        configure.accept(call);
        enter(call);
        return call.await();
    }

    CompletableFuture<byte[]> submit(Purpose purpose, RequestKind operation, byte[] payload, long deadlineMillis) {
        return submit(purpose, operation, payload, deadlineMillis, call -> {});
    }

    CompletableFuture<byte[]> submit(
            Purpose purpose,
            RequestKind operation,
            byte[] payload,
            long deadlineMillis,
            Consumer<ClientCall> configure) {
        try {
            InFlightLimit taken = reserveCapacity(purpose, payload, deadlineMillis);
            FutureCall call =
                    new FutureCall(operation, payload.clone(), deadlineMillis, taken, engine.completions(purpose));
            call.rankAs(purpose.rank);
            configure.accept(call);
            enter(call);
            return call.future;
        } catch (RefusedException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private void enter(QueuedCall call) {
        if (!engine.offer(call)) {
            call.limit.giveBack(1, call.weight);
            throw engine.closed();
        }
    }

    private InFlightLimit reserveCapacity(Purpose purpose, byte[] payload, long deadlineMillis) {
        if (payload.length > maxRequestBytes) {
            throw new RefusedException("A request of " + payload.length + " bytes is larger than request.max-bytes, "
                    + maxRequestBytes + ". Raise that setting on the replicas and on this client.");
        }
        int weight = InFlightLimit.weight(payload);
        if (purpose != Purpose.APPLICATION && purpose != Purpose.LIBRARY && purpose != Purpose.LIBRARY_DIRECT) {
            return takeAtOnce(backgroundLimit, weight, "Too many renewals and clean-ups are under way");
        }
        if (engine.threads().isInAction() && !Thread.currentThread().isInterrupted()) {
            return takeAtOnce(chainedActionLimit, weight, "An action chained to a future cannot wait for room");
        }
        try {
            if (mainLimit.take(weight, deadlineMillis, now)) {
                return mainLimit;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RefusedException("The caller was interrupted before its request was sent.");
        }
        throw full("No room came free by the deadline");
    }

    private InFlightLimit takeAtOnce(InFlightLimit otherwise, int weight, String failure) {
        if (mainLimit.tryTake(weight)) {
            return mainLimit;
        }
        if (otherwise.tryTake(weight)) {
            return otherwise;
        }
        throw full(failure);
    }

    private static RefusedException full(String what) {
        return new RefusedException(what + ": a client holds at most " + InFlightLimit.CALLS + " unfinished calls and "
                + InFlightLimit.BYTES / ProtocolLimits.MIB + " MiB of requests. The request was not sent.");
    }
}
