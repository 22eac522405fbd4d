package io.quorate.runtime.client;

import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.clientthreads.UninterruptibleWaits;
import io.quorate.protocol.batch.RequestKind;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A call whose caller blocks until it ends. The event loop wakes the caller directly, without a future or a second
 * thread.
 */
final class BlockingCall extends QueuedCall {
    private final Thread caller = Thread.currentThread();
    private final boolean changesState;
    private final Reachability reachability;
    private volatile @Nullable Object outcome;
    private volatile boolean interrupted;
    private volatile boolean callerLeft;

    BlockingCall(
            RequestKind operation,
            byte[] payload,
            long deadlineMillis,
            InFlightLimit limit,
            Reachability reachability) {
        super(operation, payload, deadlineMillis, limit);
        this.changesState = operation == RequestKind.COMMAND || operation == RequestKind.ADMINISTER;
        this.reachability = reachability;
    }

    byte[] await() {
        while (outcome == null && !caller.isInterrupted()) {
            LockSupport.park(this);
        }
        if (outcome == null && changesState) {
            awaitOutcomeBriefly();
        }
        Object ended = outcome;
        if (ended == null) {
            callerLeft = true;
            throw changesState
                    ? UninterruptibleWaits.outcomeUnknown()
                    : new RefusedException("The caller was interrupted while it waited.");
        }
        if (ended instanceof QuorateException failure) {
            throw failure;
        }
        return (byte[]) ended;
    }

    @Override
    protected boolean isCancelled() {
        return callerLeft;
    }

    @Override
    protected boolean isInterrupted() {
        return interrupted;
    }

    /**
     * Waits up to two more seconds after an interrupt. The command may have taken something for its caller, such as a
     * tuple or a lock, which would be lost if the interrupt ended the call at once.
     */
    private void awaitOutcomeBriefly() {
        interrupted = true;
        long endNanos = System.nanoTime() + UninterruptibleWaits.BRIEF_NANOS;
        while (outcome == null && endNanos - System.nanoTime() > 0) {
            Thread.interrupted();
            LockSupport.parkNanos(this, endNanos - System.nanoTime());
        }
        caller.interrupt();
    }

    @Override
    protected void succeed(byte[] result) {
        end(result);
    }

    @Override
    protected void fail(QuorateException failure) {
        end(reachability.explain(failure));
    }

    private void end(Object ended) {
        limit.giveBack(1, weight);
        outcome = ended;
        LockSupport.unpark(caller);
    }
}
