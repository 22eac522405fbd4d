package io.quorate.benchmarks.faulty.replicas;

import io.quorate.benchmarks.faulty.FaultyProcessControl;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.ReplicaNetwork;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.PeerMessage.Propose;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.VoteSubject;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Makes a leader ignore one identity's bundles. In the hidden mode it also tries to keep the followers from timing out,
 * by making two of them believe that they are behind.
 *
 * <p>To do so it lets only the first follower decide each instance at once. The second gets no ACCEPT, and the third
 * not even the proposal. Both then see two replicas ahead of them: the first follower, and this one, which inflates its
 * position. The held messages are released between their ticks, and by the next tick they are behind in the next
 * instance.
 */
final class CensoringNetwork extends TamperingNetwork {
    private static final int DECIDING = 1;
    private static final int WITHOUT_ACCEPT = 2;
    private static final int WITHOUT_PROPOSAL = 3;
    private static final long INFLATION = 1000;

    private record Held(int replica, Message message) {}

    private final Set<SessionId> censored = new HashSet<>();
    private final List<Held> held = new ArrayList<>();
    private final PeerTickPredictor ticks = new PeerTickPredictor();
    private CensorshipMode censorship = CensorshipMode.NONE;
    private long regency;
    private long accepted;

    /** The held messages of every instance before this one have been released. */
    private long open;

    CensoringNetwork(ReplicaNetwork network) {
        super(network);
        FaultyProcessControl.repeat("release", PeerTickPredictor.TICK_MILLIS / 2, () -> {
            FaultyProcessControl.sleep(ticks.millisToLongestGap(WITHOUT_ACCEPT, WITHOUT_PROPOSAL));
            release();
        });
    }

    synchronized void turnTo(CensorshipMode next) {
        censorship = next;
        release();
    }

    @Override
    synchronized boolean letsIn(ClientConnectionId caller, Message message) {
        if (caller.identity().equals(CensoringReplica.VICTIM)
                && message instanceof ClientMessage.Submit submit
                && submit.bundle() instanceof RequestBundle requests) {
            censored.add(requests.session());
            return censorship == CensorshipMode.NONE;
        }
        return true;
    }

    @Override
    synchronized boolean letsIn(int replica, Message message) {
        if (message instanceof Position) {
            ticks.onTick(replica);
        }
        return censorship == CensorshipMode.NONE
                || !(message instanceof PeerMessage.Forward forward
                        && forward.bundle() instanceof RequestBundle requests
                        && censored.contains(requests.session()));
    }

    @Override
    public synchronized void broadcast(PeerMessage message) {
        if (message instanceof Ballot ballot && ballot.subject().kind() == VoteSubject.Kind.ACCEPT) {
            accepted = ballot.subject().instance();
        } else if (message instanceof Position position && position.regency() != regency) {
            // This replica has lost the leadership, and a follower cannot censor.
            regency = position.regency();
            turnTo(CensorshipMode.NONE);
        }
        if (censorship == CensorshipMode.HIDDEN) {
            List.of(DECIDING, WITHOUT_ACCEPT, WITHOUT_PROPOSAL).forEach(replica -> send(replica, message));
        } else {
            super.broadcast(message);
        }
    }

    @Override
    public synchronized void send(int replica, Message message) {
        if (censorship != CensorshipMode.HIDDEN || replica == DECIDING) {
            super.send(replica, message);
        } else if (message instanceof Position position) {
            super.send(replica, inflated(position));
        } else if (isEarly(replica, message)) {
            held.add(new Held(replica, message));
        } else if (!(message instanceof PeerMessage.History || message instanceof TransferMessage.Decisions)) {
            super.send(replica, message);
        }
    }

    private boolean isEarly(int replica, Message message) {
        long lastToWrite = replica == WITHOUT_ACCEPT ? open : open - 1;
        if (message instanceof Ballot ballot) {
            VoteSubject subject = ballot.subject();
            return subject.instance() > (subject.kind() == VoteSubject.Kind.ACCEPT ? open - 1 : lastToWrite);
        }
        return message instanceof Propose proposal && proposal.header().instance() > lastToWrite;
    }

    private synchronized void release() {
        open = accepted + 1;
        List<Held> waiting = List.copyOf(held);
        held.clear();
        waiting.forEach(each -> send(each.replica(), each.message()));
    }

    private static Position inflated(Position real) {
        return new Position(
                real.clusterId(),
                real.standing(),
                real.view(),
                real.regency(),
                real.decided() + INFLATION,
                real.synced(),
                real.wantsBatch());
    }
}
