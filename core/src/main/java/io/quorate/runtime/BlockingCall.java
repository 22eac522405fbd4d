package io.quorate.runtime;

import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.chain.Operation;
import io.quorate.upkeep.Waiting;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A call whose caller blocks until it ends. The event loop wakes the caller directly, without a future or a second
 * thread.
 */
final class BlockingCall extends QueuedCall {
    private final Thread caller = Thread.currentThread();
    private final boolean changesState;
    private final Reach reach;
    private volatile @Nullable Object outcome;
    private volatile boolean interrupted;
    private volatile boolean gone;

    BlockingCall(Operation operation, byte[] payload, long deadlineMillis, Room room, Reach reach) {
        super(operation, payload, deadlineMillis, room);
        this.changesState = operation == Operation.COMMAND || operation == Operation.ADMINISTER;
        this.reach = reach;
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
            gone = true;
            throw changesState
                    ? Waiting.outcomeUnknown()
                    : new RefusedException("The caller was interrupted while it waited.");
        }
        if (ended instanceof QuorateException failure) {
            throw failure;
        }
        return (byte[]) ended;
    }

    @Override
    protected boolean isCancelled() {
        return gone;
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
        long endNanos = System.nanoTime() + Waiting.BRIEF_NANOS;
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
        end(reach.explain(failure));
    }

    private void end(Object ended) {
        room.giveBack(1, weight);
        outcome = ended;
        LockSupport.unpark(caller);
    }
}
