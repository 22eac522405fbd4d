package io.quorate.accounting;

import io.quorate.host.ReplicaClock;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.limits.ProtocolLimits;

/**
 * What one peer costs this replica. It is thread-safe.
 *
 * <p>A correct peer sends, and needs to be sent, little beyond the contents of the log. So each decision pays off the
 * traffic that it explains, and any other traffic must come at a low rate. Three debts are kept apart, so that a
 * correct peer which runs up one of them is still served otherwise. A peer whose <em>messages</em> cost too much is not
 * read for a while. One that has been sent too many <em>answers</em> about the open instance, or too much
 * <em>history</em>, gets no more of those until the debt has fallen, but its votes still count.
 */
final class PeerAccount {
    /**
     * How much a peer may owe for its messages, in addition to two of the largest size. It lets a correct peer repeat
     * all that it has in flight.
     */
    private static final double FREE_MILLIS = 2000;

    /** What each decision pays off: a proposal, two votes and one message to spare. */
    private static final double INSTANCE_MILLIS = 4 * WorkPrices.VOTE;

    /** The most free answers that a peer can be owed. It is more than a replica ever has requests open. */
    private static final int MOST_ASKED = 256;

    /** An answer of this size is included in the price of its question. */
    private static final int INCLUDED_ANSWER_BYTES = 1024;

    /**
     * The rate of answers beyond those that decisions explain. It can be low, because a correct peer needs them only
     * after messages were lost, and can then ask several replicas.
     */
    private static final double ANSWER_BYTES_PER_MILLI = 2000;

    private final ReplicaClock clock;
    private final double freeMillis;
    private final long freeAnswerBytes;
    private final DecayingDebt messages;
    private final DecayingDebt answers;
    private final DecayingDebt history;
    private int asked;

    PeerAccount(ReplicaClock clock, int maxRequestBytes) {
        long now = clock.monotonicMillis();
        this.clock = clock;
        freeAnswerBytes = ProtocolLimits.frameBytes(maxRequestBytes);
        freeMillis = FREE_MILLIS + 2.0 * (double) freeAnswerBytes / WorkPrices.WASTED_BYTES_PER_MILLI;
        messages = new DecayingDebt(1, now);
        answers = new DecayingDebt(ANSWER_BYTES_PER_MILLI, now);
        history = new DecayingDebt(WorkPrices.WASTED_BYTES_PER_MILLI, now);
    }

    /**
     * Charges a message before it is handled. An answer that this replica has asked for is free.
     *
     * @return the milliseconds until the peer is within its limit again, or zero if it is within it
     */
    synchronized long onMessage(Message message) {
        boolean answer = message instanceof PeerMessage.BatchParts
                || message instanceof TransferMessage.Decisions
                || message instanceof TransferMessage.Chunk;
        if (answer && asked > 0) {
            asked--;
            return 0;
        }
        return charge(WorkPrices.ofPeerMessage(message) + message.encodedBytes() / WorkPrices.WASTED_BYTES_PER_MILLI);
    }

    /** Charges a message that has turned out to be invalid, and returns the same as {@link #onMessage}. */
    synchronized long onRejected() {
        return charge(WorkPrices.REJECTION);
    }

    /**
     * Charges the signature checks of one message, and returns the same as {@link #onMessage}. The charge is capped,
     * because a valid message with many signatures, such as a SYNC, is checked only once.
     */
    synchronized long onVerified(int signatures) {
        return charge(Math.min(signatures * WorkPrices.VERIFICATION, WorkPrices.REJECTION));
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

    /** Charges an answer from the ordering thread and returns true, or returns false if it is to be dropped. */
    synchronized boolean tryAnswer(int bytes) {
        long now = clock.monotonicMillis();
        if (bytes <= INCLUDED_ANSWER_BYTES) {
            return true;
        }
        if (answers.owed(now) > (double) freeAnswerBytes) {
            // A correct peer asks again a few times a second, which it can afford. One that floods is read more slowly.
            messages.charge(now, WorkPrices.REJECTION, freeMillis);
            return false;
        }
        answers.charge(now, bytes, (double) freeAnswerBytes);
        return true;
    }

    /**
     * Whether the peer may be sent more decisions or chunks, given how many bytes a recovery from an empty disk would
     * need.
     */
    synchronized boolean mayReadHistory(long recoveryBytes) {
        return history.owed(clock.monotonicMillis()) <= (double) recoveryBytes;
    }

    /** Charges decisions or a chunk. */
    synchronized void onHistorySent(int bytes, long recoveryBytes) {
        history.charge(clock.monotonicMillis(), bytes, (double) recoveryBytes);
    }

    /**
     * Pays off the traffic that a decided batch explains. The peer may have proposed or forwarded it. If this replica
     * proposed it, the peer may have had to fetch it from here. A peer that lags reads the log from at least two
     * replicas in turn, so half of the batch is credited as history.
     */
    synchronized void onDecided(long bytes, boolean ownProposal) {
        messages.credit(INSTANCE_MILLIS + (double) bytes / WorkPrices.WASTED_BYTES_PER_MILLI);
        answers.credit(ownProposal ? (double) bytes : 0);
        history.credit((double) bytes / 2);
    }
}
