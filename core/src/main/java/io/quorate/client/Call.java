package io.quorate.client;

import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import io.quorate.chain.Operation;
import io.quorate.chain.Request;
import io.quorate.message.Result;
import org.jspecify.annotations.Nullable;

/** One request on its way. Exactly one of {@link #succeed} and {@link #fail} is called, once, on the node's thread. */
public abstract class Call {
    /** The most that is kept of a parked call's time for the replicas to confirm the end of its wait, and the least. */
    private static final long MOST_ENDING_MILLIS = 2000;

    private static final long LEAST_ENDING_MILLIS = 1000;

    /** Where a call stands among those of its client that have not been sent. */
    public enum Rank {
        ORDINARY,

        /** It keeps its turn, since what is released may guard the calls before it. */
        CLEAN_UP,

        /** It goes first, since it is of no use late. */
        RENEWAL
    }

    final Request request;
    private Rank rank = Rank.ORDINARY;
    private long deadlineMillis;

    /** Once it is parked: when to have the replicas end its wait. */
    private long endWaitMillis = Long.MAX_VALUE;

    private boolean endingWait;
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

    /** Only before the call is submitted. */
    public final void rankAs(Rank given) {
        rank = given;
    }

    /** Makes it a direct call. Only before it is submitted. */
    public final void directTo(int id) {
        replica = id;
    }

    /** Whether nobody waits for the outcome any more. */
    protected boolean isCancelled() {
        return false;
    }

    /** Whether the caller wants the call over as soon as its outcome can be known. */
    protected boolean isInterrupted() {
        return false;
    }

    protected abstract void succeed(byte[] result);

    protected abstract void fail(QuorateException failure);

    final @Nullable Integer replica() {
        return replica;
    }

    final Rank rank() {
        return rank;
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
        if (!done && !sent && (isInterrupted() || isCancelled())) {
            end(new RefusedException("The caller was interrupted before its request was sent."));
        } else if (!done && !parked && nowMillis >= deadlineMillis) {
            abandon("No result came in time (" + group.reach() + ")", sent);
        }
        return done;
    }

    final void onParked(long nowMillis) {
        parked = true;
        long endingMillis = Math.min(MOST_ENDING_MILLIS, Math.max(0, deadlineMillis - nowMillis) / 2);
        deadlineMillis += waitMillis;
        endWaitMillis = deadlineMillis - endingMillis;
    }

    /** True once for a parked call, when the replicas are to be asked to end its wait. */
    final boolean beginsEndingWait(long nowMillis) {
        if (!parked || endingWait || (nowMillis < endWaitMillis && !isInterrupted())) {
            return false;
        }
        endingWait = true;
        // Otherwise a very short timeout would make a healthy cluster look unavailable.
        deadlineMillis = Math.max(deadlineMillis, nowMillis + LEAST_ENDING_MILLIS);
        return true;
    }

    /** As {@link #expire}, for a call that may be parked. */
    final boolean expireParked(long nowMillis) {
        if (parked && (isCancelled() || (endingWait && nowMillis >= deadlineMillis))) {
            end(new UnavailableException(
                    "The request ran and was parked, and too few replicas answer to tell how its wait has ended.",
                    true));
        }
        return done;
    }

    final void abandon(String cause, boolean sent) {
        boolean mayHaveRun = sent && !isQuery();
        String fate = mayHaveRun ? "the request may have run, or may still" : "the request did not run";
        end(new UnavailableException(cause + "; " + fate + ".", mayHaveRun));
    }
}
