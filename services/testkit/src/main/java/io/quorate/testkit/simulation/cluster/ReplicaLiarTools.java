package io.quorate.testkit.simulation.cluster;

import io.quorate.host.ReplicaKeys;
import io.quorate.host.ReplicaSettings;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.storage.CheckpointStore;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.lies.SeenMessages;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.service.HashService;
import io.quorate.testkit.simulation.world.NetworkParty;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Implements {@link LiarTools} for one simulated replica. It gives a liar that replica's keys, status, checkpoints and
 * connections, and some knowledge of the other replicas that helps it lie at the worst moment.
 */
final class ReplicaLiarTools implements LiarTools {
    private final SimulationContext context;
    private final SimulatedReplica machine;
    private final RandomGenerator random;
    private final SeenMessages seenMessages;

    ReplicaLiarTools(SimulationContext context, SimulatedReplica machine) {
        this.context = context;
        this.machine = machine;
        random = context.world.random().split();
        seenMessages =
                new SeenMessages(machine.address(), context.keys.genesis().id());
    }

    @Override
    public ReplicaKeys keys() {
        return machine.keys();
    }

    @Override
    public View members() {
        return machine.remembered();
    }

    @Override
    public ReplicaSettings settings() {
        return context.setup.settings(context.setup.heapMebibytes.get(0));
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public SeenMessages seenMessages() {
        return seenMessages;
    }

    @Override
    public ReplyMessage.StatusReport status() {
        return machine.status();
    }

    @Override
    public CheckpointStore checkpoints() {
        return machine.running().storage.checkpoints();
    }

    @Override
    public List<Integer> clients() {
        return machine.linked().stream().filter(address -> address < 0).toList();
    }

    @Override
    public String identity(int client) {
        return context.identity(client);
    }

    @Override
    public void send(int to, Message message) {
        context.network.send(machine.address(), to, message);
    }

    @Override
    public boolean isReadBy(int peer) {
        SimulatedReplica reader = context.machines.get(peer);
        return reader != null && reader.keepsUpWith(machine.address());
    }

    @Override
    public long millisUntilTick(int peer) {
        SimulatedReplica other = context.machines.get(peer);
        return other == null || !other.isRunning() ? 0 : other.running().millisUntilTick();
    }

    @Override
    public void later(long millis, Runnable action) {
        context.world.schedule().afterMillis(millis, () -> {
            if (machine.isRunning()) {
                action.run();
            }
        });
    }

    @Override
    public void setClockError(long millis) {
        machine.setClockError(millis);
    }

    @Override
    public byte[] unsentCommand() {
        return CallSpec.COMMAND.payload(context.nextCall());
    }

    @Override
    public byte[] stalestAnswer(byte[] question) {
        long state = context.machines.values().stream()
                .filter(SimulatedReplica::isRunning)
                .map(other -> other.running().service.state())
                .min(Comparator.comparingInt(context.stateTree::length))
                .orElseThrow();
        return HashService.result(
                CallSpec.call(question),
                state,
                CallSpec.parse(RequestKind.QUERY, question).replyBytes());
    }

    @Override
    public int findState(byte[] checkpoint) {
        return HashService.find(checkpoint);
    }

    @Override
    public List<Vote> learnersVotes(VoteSubject subject) {
        List<View> views = context.views.all();
        List<Vote> votes = new ArrayList<>();
        if (subject.view() >= 0 && subject.view() < views.size()) {
            for (Member learner : views.get((int) subject.view()).learners()) {
                SimulatedReplica accomplice = context.machines.get(learner.id());
                if (accomplice != null && accomplice.entry().hasKeysOf(learner)) {
                    votes.add(signatures()
                            .signAlways(subject, learner.id(), accomplice.keys().voteKey()));
                }
            }
        }
        return votes;
    }

    @Override
    public void count(Lie lie) {
        if (context.lies.merge(lie, 1L, Long::sum) == 1) {
            context.world.trace().note(NetworkParty.name(machine.address()), "tells the first lie of the kind " + lie);
        }
    }
}
