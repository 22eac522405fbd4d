package io.quorate.testkit.simulation.random;

import static java.util.Objects.requireNonNull;

import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes a replica equivocate by running a second, honest copy of it, with the same keys and a disk of its own. Each
 * peer talks to one of the two copies at a time, and clients talk to both. If the cluster already has a history, the
 * copy rejoins, and both vote in the view that the rejoin starts.
 */
public final class TwinReplicaLiar implements Liar {
    private final LiarTools tools;
    private final SimulatedReplica copy;
    private final Map<Integer, Long> connections = new HashMap<>();
    private List<Integer> withCopy = List.of();
    /** Whether the peers are split between the two copies. Until both copies vote, both talk to every peer. */
    private boolean apart;

    public TwinReplicaLiar(SimulationContext context, LiarTools tools) {
        this.tools = tools;
        copy = requireNonNull(context.machines.get(tools.self())).copy();
        copy.lie(unused -> new Liar() {
            @Override
            public List<Message> rewrite(SentMessage outgoing) {
                if (apart && outgoing.to() >= 0 && !withCopy.contains(outgoing.to())) {
                    return List.of();
                }
                if (outgoing.is(PeerMessage.Ballot.class)) {
                    tools.count(Lie.TWINS);
                }
                return List.of(outgoing.message());
            }
        });
        copy.start();
    }

    /** Whether the message passes between two other replicas that talk to different copies. */
    boolean crosses(SentMessage sent) {
        return sent.from() >= 0
                && sent.to() >= 0
                && !sent.touches(tools.self())
                && withCopy.contains(sent.from()) != withCopy.contains(sent.to());
    }

    @Override
    public List<Message> rewrite(SentMessage outgoing) {
        return withCopy.contains(outgoing.to()) ? List.of() : List.of(outgoing.message());
    }

    @Override
    public boolean admit(SentMessage incoming) {
        int sender = incoming.from();
        boolean toOne = sender >= 0 && apart;
        boolean toCopy = withCopy.contains(sender);
        if (incoming.is(ClientMessage.Read.class)) {
            // A service may change a query's bytes, so the two copies cannot share one read message.
            toOne = true;
            toCopy = tools.chance(0.5);
        }
        if ((toCopy || !toOne) && copy.isRunning()) {
            copy.onMessage(sender, requireNonNull(connections.get(sender)), incoming.message());
        }
        return !toCopy || !toOne;
    }

    @Override
    public void onLink(int peer, long connection, boolean up) {
        connections.put(peer, connection);
        // A command that stops every replica stops the copy too, and nobody starts that again.
        if (copy.isRunning()) {
            copy.onLink(peer, connection, up);
        }
    }

    @Override
    public void onTick() {
        boolean bothVote = copy.isVoting() && tools.status().standing() == ParticipationState.VOTING;
        if (bothVote != apart || tools.chance(0.15)) {
            apart = bothVote;
            withCopy = apart ? tools.somePeers() : List.of();
        }
    }
}
