package io.quorate.ordering;

import io.quorate.accounting.ReplicaAccounts;
import io.quorate.host.ReplicaHost;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.History;
import io.quorate.message.PeerMessage.Marks;
import io.quorate.message.TransferMessage;
import io.quorate.message.TransferMessage.Decisions;
import io.quorate.message.TransferMessage.FetchDecisions;
import io.quorate.message.TransferMessage.FetchViews;
import io.quorate.message.TransferMessage.Views;
import java.util.function.Consumer;

/**
 * Hands each message from another replica to the code that handles it. To find out what a replica does with a type of
 * message, start here. The one exception is {@link PeerMessage.Founding}, which is exchanged before the cluster has an
 * id, and so before this class exists. It runs on the ordering thread.
 */
public final class PeerMessageDispatcher {
    /** Takes the messages whose handling may wait for the disk or the service, and queues them for other threads. */
    public interface OtherThreads {
        /** The peer asks for decisions from this replica's log. */
        void onFetchDecisions(int peer, FetchDecisions fetch);

        /** The peer asks which checkpoints this replica holds, or for a chunk of one. */
        void onCheckpointRequest(int peer, TransferMessage request);

        /** The peer answers a request that execution made, for a state transfer or to fill a gap in the log. */
        void onRecoveryAnswer(int peer, TransferMessage answer);

        /** The peer reports the digests of its recent results. */
        void onMarks(int peer, Marks marks);
    }

    private final ReplicaAccounts accounts;
    private final ReplicaHost host;
    private final Ordering ordering;
    private final OtherThreads others;

    public PeerMessageDispatcher(ReplicaAccounts accounts, Ordering ordering, OtherThreads others) {
        this.accounts = accounts;
        this.host = accounts.host();
        this.ordering = ordering;
        this.others = others;
    }

    /** Returns whether the message was for ordering, in which case the caller must call {@link Ordering#advance} soon. */
    public boolean dispatch(int peer, Message message) {
        if (toOtherThread(peer, message)) {
            return false;
        }
        if (ordering.isPeer(peer)) {
            accounts.peers().answering(peer, () -> toOrdering(peer, message));
        } else {
            host.reject(peer);
        }
        return true;
    }

    /** Takes a message from a party that may not be in the view. Such a party can only prove views or ask for them. */
    public void dispatchIntroduction(Message message, Consumer<Message> reply) {
        if (message instanceof FetchViews fetch) {
            ordering.viewFollower().onFetchViews(fetch.known(), reply);
        } else if (message instanceof Views page) {
            ordering.viewFollower().onViews(page, reply);
        } else if (message instanceof History history) {
            ordering.viewFollower().onHistory(history.decision());
        }
    }

    private boolean toOtherThread(int peer, Message message) {
        if (message instanceof Marks marks) {
            others.onMarks(peer, marks);
        } else if (message instanceof FetchDecisions fetch) {
            others.onFetchDecisions(peer, fetch);
        } else if (message instanceof TransferMessage.FetchOffers || message instanceof TransferMessage.FetchChunk) {
            others.onCheckpointRequest(peer, (TransferMessage) message);
        } else if (message instanceof TransferMessage.Offers
                || message instanceof TransferMessage.Chunk
                || (message instanceof Decisions page && page.reader() == TransferMessage.Reader.EXECUTION)) {
            others.onRecoveryAnswer(peer, (TransferMessage) message);
        } else {
            return false;
        }
        return true;
    }

    /** Positions and proofs are handled from the start. The rest is dropped until this replica takes part. */
    private void toOrdering(int peer, Message message) {
        OrderingParticipant participant = ordering.participant();
        if (message instanceof PeerMessage.Position position) {
            ordering.onPosition(peer, position);
        } else if (message instanceof History history) {
            ordering.onHistory(peer, history.decision());
        } else if (message instanceof FetchViews || message instanceof Views) {
            dispatchIntroduction(message, answer -> host.network().send(peer, answer));
        } else if (participant != null) {
            toParticipant(participant, peer, message);
        }
    }

    private void toParticipant(OrderingParticipant participant, int peer, Message message) {
        if (message instanceof Ballot ballot) {
            switch (ballot.subject().kind()) {
                case WRITE, ACCEPT -> participant.onVote(peer, ballot);
                case STOP -> participant.leaderChange().onStop(peer, ballot);
                case STOPDATA -> host.reject(peer); // Such a vote is valid only inside a StopData.
            }
        } else if (message instanceof PeerMessage.Propose proposal) {
            participant.onPropose(peer, proposal);
        } else if (message instanceof PeerMessage.Stops stops) {
            participant.leaderChange().onStops(peer, stops.certificate());
        } else if (message instanceof PeerMessage.StopData report) {
            participant.leaderChange().onStopData(peer, report);
        } else if (message instanceof PeerMessage.Sync sync) {
            participant.leaderChange().onSync(peer, sync);
        } else if (message instanceof PeerMessage.Forward forward) {
            participant.onForward(peer, forward.bundle());
        } else if (message instanceof PeerMessage.FetchBatch fetch) {
            participant.batches().onFetch(peer, fetch);
        } else if (message instanceof PeerMessage.BatchParts parts) {
            participant.batches().onParts(parts);
        } else if (message instanceof PeerMessage.Ping ping) {
            participant.onPing(peer, ping);
        } else if (message instanceof PeerMessage.Pong pong) {
            participant.onPong(peer, pong);
        } else if (message instanceof PeerMessage.Testimony testimony) {
            participant.consensus().onTestimony(peer, testimony.vote());
        } else if (message instanceof PeerMessage.Accusation accusation) {
            participant.onContradiction(accusation.proof(), peer);
        } else if (message instanceof Decisions page) {
            participant.onDecisions(peer, page);
        }
    }
}
