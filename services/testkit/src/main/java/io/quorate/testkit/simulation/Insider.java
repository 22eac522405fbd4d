package io.quorate.testkit.simulation;

import io.quorate.chain.Operation;
import io.quorate.chain.Subject;
import io.quorate.chain.Vote;
import io.quorate.host.Keys;
import io.quorate.host.ReplicaSettings;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.storage.Checkpoints;
import io.quorate.testkit.simulation.lies.Dossier;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.lies.Means;
import io.quorate.testkit.simulation.world.Party;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Implements {@link Means} for one simulated replica. It gives a liar that replica's keys, status, checkpoints and
 * connections, and some knowledge of the other replicas that helps it lie at the worst moment.
 */
final class Insider implements Means {
    private final Stage stage;
    private final SimulatedReplica machine;
    private final RandomGenerator random;
    private final Dossier dossier;

    Insider(Stage stage, SimulatedReplica machine) {
        this.stage = stage;
        this.machine = machine;
        random = stage.world.random().split();
        dossier = new Dossier(machine.address(), stage.keys.genesis().id());
    }

    @Override
    public Keys keys() {
        return machine.keys();
    }

    @Override
    public View members() {
        return machine.remembered();
    }

    @Override
    public ReplicaSettings settings() {
        return stage.setup.settings(stage.setup.heapMebibytes.get(0));
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public Dossier dossier() {
        return dossier;
    }

    @Override
    public ReplyMessage.StatusReport status() {
        return machine.status();
    }

    @Override
    public Checkpoints checkpoints() {
        return machine.running().storage.checkpoints();
    }

    @Override
    public List<Integer> clients() {
        return machine.linked().stream().filter(address -> address < 0).toList();
    }

    @Override
    public String identity(int client) {
        return stage.identity(client);
    }

    @Override
    public void send(int to, Message message) {
        stage.wires.send(machine.address(), to, message);
    }

    @Override
    public boolean isReadBy(int peer) {
        SimulatedReplica reader = stage.machines.get(peer);
        return reader != null && reader.keepsUpWith(machine.address());
    }

    @Override
    public long millisUntilTick(int peer) {
        SimulatedReplica other = stage.machines.get(peer);
        return other == null || !other.isRunning() ? 0 : other.running().millisUntilTick();
    }

    @Override
    public void later(long millis, Runnable action) {
        stage.world.schedule().afterMillis(millis, () -> {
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
        return Job.COMMAND.payload(stage.nextCall());
    }

    @Override
    public byte[] stalestAnswer(byte[] question) {
        long state = stage.machines.values().stream()
                .filter(SimulatedReplica::isRunning)
                .map(other -> other.running().service.state())
                .min(Comparator.comparingInt(stage.histories::length))
                .orElseThrow();
        return HashService.result(
                Job.call(question), state, Job.parse(Operation.QUERY, question).replyBytes());
    }

    @Override
    public int findState(byte[] checkpoint) {
        return HashService.find(checkpoint);
    }

    @Override
    public List<Vote> learnersVotes(Subject subject) {
        List<View> views = stage.views.all();
        List<Vote> votes = new ArrayList<>();
        if (subject.view() >= 0 && subject.view() < views.size()) {
            for (Member learner : views.get((int) subject.view()).learners()) {
                SimulatedReplica accomplice = stage.machines.get(learner.id());
                if (accomplice != null && accomplice.entry().hasKeysOf(learner)) {
                    votes.add(notary().signAlways(
                                    subject, learner.id(), accomplice.keys().voteKey()));
                }
            }
        }
        return votes;
    }

    @Override
    public void count(Lie lie) {
        if (stage.lies.merge(lie, 1L, Long::sum) == 1) {
            stage.world.trace().note(Party.name(machine.address()), "tells the first lie of the kind " + lie);
        }
    }
}
