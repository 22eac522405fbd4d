package io.quorate.accounting;

import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.RequestBundle;

/**
 * The estimated cost of each kind of work, in the milliseconds that it takes a small machine. A price is known before
 * the work is done, so a sender can be charged, and paused, before it has used the time.
 */
final class WorkPrices {
    /** A message that serves no call, and is cheap to recognize as such. */
    static final double IDLE_MESSAGE = 0.1;

    /** An invalid message, which may have taken several signature checks to recognize. */
    static final double REJECTION = 5;

    /** An audit or checkpoint that is refused. A correct client that waits for its turn asks twice a second. */
    static final double ORDERED_IN_VAIN = 250;

    /** Bytes that serve no call cost three times as much as those that do. */
    static final double WASTED_BYTES_PER_MILLI = 10_000;

    /** A signature that is checked as a peer's message arrives. Votes are checked later, as a quorum needs them. */
    static final double VERIFICATION = 1;

    static final double VOTE = 0.05;
    static final double REQUEST = 0.007;

    private static final double BYTES_PER_MILLI = 30_000;
    private static final double BUNDLE = 0.2;
    private static final double READ = 0.05;

    /** A bundle whose signature comes with a certificate to check, such as an OPEN. */
    private static final double CERTIFIED_BUNDLE = 3;

    /** A peer's message that may call for an answer or a signature check. Correct peers send some dozens a second. */
    private static final double PEER_QUESTION = 1;

    /** This many bytes of each result are included in the price of its request. */
    private static final int INCLUDED_RESULT_BYTES = 2048;

    private WorkPrices() {}

    static double ofClientMessage(Message message) {
        if (message instanceof ClientMessage.Submit submit) {
            return of(submit.bundle());
        }
        return message instanceof ClientMessage.Read read
                ? READ + of(read.questions().size(), read.encodedBytes())
                : BUNDLE + of(0, message.encodedBytes());
    }

    static double of(Bundle bundle) {
        return bundle instanceof RequestBundle requests
                ? BUNDLE + of(requests.count(), bundle.size())
                : CERTIFIED_BUNDLE;
    }

    static double of(int requests, int bytes) {
        return requests * REQUEST + bytes / BYTES_PER_MILLI;
    }

    static double ofResults(int requests, long bytes) {
        return (double) Math.max(0, bytes - (long) requests * INCLUDED_RESULT_BYTES) / BYTES_PER_MILLI;
    }

    /** The price of a peer's message, not counting its bytes. */
    static double ofPeerMessage(Message message) {
        // A fast transfer asks for thousands of chunks a second, which are charged by their bytes.
        if (message instanceof PeerMessage.Ballot
                || message instanceof PeerMessage.Propose
                || message instanceof TransferMessage.FetchChunk) {
            return VOTE;
        }
        if (message instanceof PeerMessage.Forward forward) {
            return forward.bundle() instanceof RequestBundle ? BUNDLE : CERTIFIED_BUNDLE;
        }
        return PEER_QUESTION;
    }
}
