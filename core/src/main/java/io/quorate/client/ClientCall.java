package io.quorate.client;

import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import io.quorate.message.RequestResult;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.RequestKind;
import org.jspecify.annotations.Nullable;

/**
 * One request of the application, from its submission to its result. A subclass receives the outcome: exactly one of
 * {@link #succeed} and {@link #fail} is called, once, on the node's thread.
 *
 * <p>A call that fails without a result says whether it may have run, so that the application knows whether a retry is
 * safe.
 */
public abstract class ClientCall {
    /**
     * A parked call asks the replicas to end its wait up to this long before its deadline, so that they can confirm it
     * in time.
     */
    private static final long MOST_ENDING_MILLIS = 2000;

    /** The replicas get at least this long to confirm the end of a wait, even past the deadline. */
    private static final long LEAST_ENDING_MILLIS = 1000;

    /** How a call is treated while it waits to be sent. */
    public enum Rank {
        ORDINARY,

        /**
         * Is still sent while the client closes. It does not overtake, since what it releases may protect the calls
         * before it.
         */
        CLEAN_UP,

        /** Goes to the front of the queue, since a late renewal is useless. */
        RENEWAL
    }

    final ClientRequest request;
    private Rank rank = Rank.ORDINARY;
    private long deadlineMillis;

    /** For a parked call, the time at which to ask the replicas to end its wait. */
    private long endWaitMillis = Long.MAX_VALUE;

    private boolean endingWait;
    private long waitMillis;
    private @Nullable Integer replica;
    private boolean parked;
    private boolean done;

    /**
     * Creates a call without copying the payload. The deadline is on the monotonic clock. A query is first tried
     * unordered.
     */
    protected ClientCall(RequestKind operation, byte[] payload, long deadlineMillis) {
        this.request = new ClientRequest(operation, payload);
        this.deadlineMillis = deadlineMillis;
    }

    /** Extends the deadline by this much if the service parks the command. Call it before the call is submitted. */
    public final void waitIfParked(long millis) {
        waitMillis = millis;
    }

    /** Sets the rank. Call it before the call is submitted. */
    public final void rankAs(Rank given) {
        rank = given;
    }

    /** Makes this a direct call to one replica. Call it before the call is submitted. */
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
        return request.operation() == RequestKind.COMMAND;
    }

    final boolean isQuery() {
        return request.operation() == RequestKind.QUERY;
    }

    final int bytes() {
        return request.payload().length + ClientRequest.HEADER_BYTES;
    }

    final void end(RequestResult result) {
        if (result.outcome() != RequestResult.Outcome.OK) {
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
    final boolean expire(long nowMillis, boolean sent, KnownReplicas replicas) {
        if (!done && !sent && (isInterrupted() || isCancelled())) {
            end(new RefusedException("The caller was interrupted before its request was sent."));
        } else if (!done && !parked && nowMillis >= deadlineMillis) {
            abandon("No result came in time (" + replicas.describeReadiness() + ")", sent);
        }
        return done;
    }

    final void onParked(long nowMillis) {
        parked = true;
        long endingMillis = Math.min(MOST_ENDING_MILLIS, Math.max(0, deadlineMillis - nowMillis) / 2);
        deadlineMillis += waitMillis;
        endWaitMillis = deadlineMillis - endingMillis;
    }

    /** Returns true once for a parked call, when it is time to ask the replicas to end its wait. */
    final boolean beginsEndingWait(long nowMillis) {
        if (!parked || endingWait || (nowMillis < endWaitMillis && !isInterrupted())) {
            return false;
        }
        endingWait = true;
        // Otherwise a very short timeout would make a healthy cluster look unavailable.
        deadlineMillis = Math.max(deadlineMillis, nowMillis + LEAST_ENDING_MILLIS);
        return true;
    }

    /**
     * Fails a parked call that is cancelled or whose wait was not ended in time, and returns whether the call is over.
     */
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
