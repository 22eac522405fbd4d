package io.quorate.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.DeniedException;
import io.quorate.QuorateException;
import io.quorate.ServiceException;
import io.quorate.UnavailableException;
import io.quorate.chain.Operation;
import io.quorate.chain.Request;
import io.quorate.message.Result;

/** One request on its way. Exactly one of {@link #succeed} and {@link #fail} is called, once, on the node's thread. */
public abstract class Call {
    final Request request;
    private final long deadlineMillis;
    private boolean done;

    /** The payload is not copied. The deadline is on the monotonic clock. A query is first tried unordered. */
    protected Call(Operation operation, byte[] payload, long deadlineMillis) {
        this.request = new Request(operation, payload);
        this.deadlineMillis = deadlineMillis;
    }

    protected abstract void succeed(byte[] result);

    protected abstract void fail(QuorateException failure);

    final boolean isDone() {
        return done;
    }

    final boolean isQuery() {
        return request.operation() == Operation.QUERY;
    }

    final int bytes() {
        return request.payload().length + Request.HEADER_BYTES;
    }

    final void end(Result result) {
        if (result.outcome() != Result.Outcome.OK) {
            String message = new String(result.bytes(), UTF_8);
            end(
                    result.outcome() == Result.Outcome.DENIED
                            ? new DeniedException(message)
                            : new ServiceException(message));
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
        if (!done && nowMillis >= deadlineMillis) {
            abandon("No result came in time (" + group.reach() + ")", sent);
        }
        return done;
    }

    final void abandon(String cause, boolean sent) {
        boolean mayHaveRun = sent && !isQuery();
        String fate = mayHaveRun ? "the request may have run, or may still" : "the request did not run";
        end(new UnavailableException(cause + "; " + fate, mayHaveRun));
    }
}
