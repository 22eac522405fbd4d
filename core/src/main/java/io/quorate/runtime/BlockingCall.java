package io.quorate.runtime;

import io.quorate.QuorateException;
import io.quorate.UnavailableException;
import io.quorate.chain.Operation;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A call whose caller waits for it, and is woken straight from the event loop. */
final class BlockingCall extends QueuedCall {
    private final Thread caller = Thread.currentThread();
    private final boolean changesState;
    private final Reach reach;
    private volatile @Nullable Object outcome;
    private volatile boolean interrupted;

    BlockingCall(Operation operation, byte[] payload, long deadlineMillis, Room room, Reach reach) {
        super(operation, payload, deadlineMillis, room);
        this.changesState = operation == Operation.COMMAND;
        this.reach = reach;
    }

    byte[] await() {
        Object ended;
        while ((ended = outcome) == null) {
            if (caller.isInterrupted()) {
                interrupted = true;
                throw new UnavailableException("The caller was interrupted while it waited.", changesState);
            }
            LockSupport.park(this);
        }
        if (ended instanceof QuorateException failure) {
            throw failure;
        }
        return (byte[]) ended;
    }

    @Override
    protected boolean isCancelled() {
        return interrupted;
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
