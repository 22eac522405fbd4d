package io.quorate.client;

import io.quorate.QuorateException;
import io.quorate.UnavailableException;
import io.quorate.chain.Operation;
import io.quorate.chain.Request;
import io.quorate.message.Result;
import org.jspecify.annotations.Nullable;

/** One request on its way. Exactly one of {@link #succeed} and {@link #fail} is called, once, on the node's thread. */
public abstract class Call {
    final Request request;
    private long deadlineMillis;
    private long waitMillis;
    private @Nullable Integer replica;
    private boolean parked;
    private boolean done;

    /** The payload is not copied. The deadline is on the monotonic clock. A query is first tried unordered. */
    protected Call(Operation operation, byte[] payload, long deadlineMillis) {
        this.request = new Request(operation, payload);
        this.deadlineMillis = deadlineMillis;
    }

    /** Makes the deadline so much later once the command is parked. Only before the call is submitted. */
    public final void waitIfParked(long millis) {
        waitMillis = millis;
    }

    /** Makes it a direct call. Only before it is submitted. */
    public final void directTo(int id) {
        replica = id;
    }

    /** Whether the caller has stopped waiting. It is asked only of a parked call. */
    protected boolean isCancelled() {
        return false;
    }

    protected abstract void succeed(byte[] result);

    protected abstract void fail(QuorateException failure);

    final @Nullable Integer replica() {
        return replica;
    }

    final boolean isDone() {
        return done;
    }

    final boolean isCommand() {
        return request.operation() == Operation.COMMAND;
    }

    final boolean isQuery() {
        return request.operation() == Operation.QUERY;
    }

    final int bytes() {
        return request.payload().length + Request.HEADER_BYTES;
    }

    final void end(Result result) {
        if (result.outcome() != Result.Outcome.OK) {
            end(result.failure());
        } else if (!done) {
            done = true;
            succeed(result.bytes());
        }
    }

    final void end(QuorateException failure) {
        if (!done) {
            done = true;
            fail(failure);
        }
    }

    /** Fails the call if its deadline has passed, and returns whether it is over. */
    final boolean expire(long nowMillis, boolean sent, Group group) {
        if (!done && !parked && nowMillis >= deadlineMillis) {
            abandon("No result came in time (" + group.reach() + ")", sent);
        }
        return done;
    }

    final void onParked() {
        parked = true;
        deadlineMillis += waitMillis;
    }

    /** As {@link #expire}, for a call that may be parked. */
    final boolean expireParked(long nowMillis) {
        if (parked && (nowMillis >= deadlineMillis || isCancelled())) {
            end(new UnavailableException("The request ran and was parked, but no answer came in time", true));
        }
        return done;
    }

    final void abandon(String cause, boolean sent) {
        boolean mayHaveRun = sent && !isQuery();
        String fate = mayHaveRun ? "the request may have run, or may still" : "the request did not run";
        end(new UnavailableException(cause + "; " + fate, mayHaveRun));
    }
}
