package io.quorate.accounting;

import io.quorate.chain.Limits;
import io.quorate.host.Clock;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;

/**
 * What one peer costs this replica. Thread-safe.
 *
 * <p>A correct peer sends, and needs to be sent, little beyond the log itself. So each decision pays off what it
 * explains, and whatever is left must come at a low rate. Three debts are kept apart, so that a correct peer which runs
 * up one of them still gets the rest. A peer whose <em>messages</em> cost too much is not read for a while. One that has
 * had too many <em>answers</em> about the open instance, or too much <em>history</em>, gets no more of those until it has
 * paid, and its votes still count.
 */
final class PeerAccount {
    /** Enough for a correct peer to repeat all that it has in flight, besides two of the largest messages. */
    private static final double FREE_MILLIS = 2000;

    /** A proposal, two votes and one to spare. */
    private static final double INSTANCE_MILLIS = 4 * Prices.VOTE;

    /** More than any reader has under way. */
    private static final int MOST_ASKED = 256;

    /** An answer of this size is included in the price of its question. */
    private static final int INCLUDED_ANSWER_BYTES = 1024;

    /** Beyond what decisions explain, a correct peer needs answers only after a loss, and can then ask several replicas. */
    private static final double ANSWER_BYTES_PER_MILLI = 2000;

    private final Clock clock;
    private final double freeMillis;
    private final long freeAnswerBytes;
    private final Debt messages;
    private final Debt answers;
    private final Debt history;
    private int asked;

    PeerAccount(Clock clock, int maxRequestBytes) {
        long now = clock.monotonicMillis();
        this.clock = clock;
        freeAnswerBytes = Limits.frameBytes(maxRequestBytes);
        freeMillis = FREE_MILLIS + 2.0 * (double) freeAnswerBytes / Prices.WASTED_BYTES_PER_MILLI;
        messages = new Debt(1, now);
        answers = new Debt(ANSWER_BYTES_PER_MILLI, now);
        history = new Debt(Prices.WASTED_BYTES_PER_MILLI, now);
    }

    /**
     * Charges a message before it is handled. One that this replica has asked for is free.
     *
     * @return how long the peer will take to be within its means again; zero if it is
     */
    synchronized long onMessage(Message message) {
        boolean answer = message instanceof PeerMessage.BatchParts
                || message instanceof TransferMessage.Decisions
                || message instanceof TransferMessage.Chunk;
        if (answer && asked > 0) {
            asked--;
            return 0;
        }
        return charge(Prices.ofPeerMessage(message) + message.encodedBytes() / Prices.WASTED_BYTES_PER_MILLI);
    }

    /** Likewise for a message that has turned out to be invalid. */
    synchronized long onRejected() {
        return charge(Prices.REJECTION);
    }

    /** Likewise for the signatures in one message. A valid message with many, such as a SYNC, is checked only once. */
    synchronized long onVerified(int signatures) {
        return charge(Math.min(signatures * Prices.VERIFICATION, Prices.REJECTION));
    }

    private long charge(double millis) {
        long now = clock.monotonicMillis();
        messages.charge(now, millis, freeMillis);
        return messages.millisAbove(now, freeMillis);
    }

    /** This replica has asked the peer for a batch, a page of decisions or a chunk. */
    synchronized void onAsked() {
        asked = Math.min(asked + 1, MOST_ASKED);
    }

    /** Charges an answer of the ordering thread's, unless it is not to be sent. */
    synchronized boolean tryAnswer(int bytes) {
        long now = clock.monotonicMillis();
        if (bytes <= INCLUDED_ANSWER_BYTES) {
            return true;
        }
        if (answers.owed(now) > (double) freeAnswerBytes) {
            // A correct peer asks again a few times a second, which it can afford. One that floods is read more slowly.
            messages.charge(now, Prices.REJECTION, freeMillis);
            return false;
        }
        answers.charge(now, bytes, (double) freeAnswerBytes);
        return true;
    }

    /** Whether the peer may be sent decisions or a chunk, if a recovery from nothing would need so many bytes. */
    synchronized boolean mayReadHistory(long recoveryBytes) {
        return history.owed(clock.monotonicMillis()) <= (double) recoveryBytes;
    }

    /** Charges decisions or a chunk. */
    synchronized void onHistorySent(int bytes, long recoveryBytes) {
        history.charge(clock.monotonicMillis(), bytes, (double) recoveryBytes);
    }

    /**
     * Pays off what a decided batch explains. The peer may have proposed or forwarded it. If this replica proposed it,
     * the peer may have had to fetch it here. A peer that lags reads it from two or more replicas in turn.
     */
    synchronized void onDecided(long bytes, boolean ownProposal) {
        messages.credit(INSTANCE_MILLIS + (double) bytes / Prices.WASTED_BYTES_PER_MILLI);
        answers.credit(ownProposal ? (double) bytes : 0);
        history.credit((double) bytes / 2);
    }
}
