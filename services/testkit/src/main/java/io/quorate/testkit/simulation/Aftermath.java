package io.quorate.testkit.simulation;

import io.quorate.SessionExpiredException;
import io.quorate.chain.Decision;
import io.quorate.chain.Limits;
import io.quorate.host.Event;
import io.quorate.testkit.simulation.check.Health;
import io.quorate.testkit.simulation.world.Party;
import io.quorate.testkit.simulation.world.Weather;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Heals a cluster, and then demands that it recover, fall quiet, and account for every call. */
final class Aftermath {
    private static final int POLL_MILLIS = 100;
    private static final int UNSEAT_MILLIS = 400;
    /** Longer than any stall that began before the healing, and than the timers that such a stall leaves running. */
    private static final int SETTLE_MILLIS = 5000;

    private static final int QUIET_MILLIS = 5000;

    /** Far longer than a command is parked, and shorter than the usual wait for a keep-alive. */
    private static final int TIMER_MILLIS = 19_000;

    private static final int PIN_MILLIS = 125_000;
    private static final int PERIODS = 24;
    /** What the log takes for an instance besides its requests, and a checkpoint besides the service's state. */
    private static final int INSTANCE_BYTES = 1500;

    private static final int PREAMBLE_BYTES = 8192;

    private final Simulation simulation;
    private final Stage stage;

    Aftermath(Simulation simulation) {
        this.simulation = simulation;
        stage = simulation.stage;
    }

    /** Heals all but as many as may fail, who stay down or cut off or go on lying, and demands progress of the rest. */
    void verifyWithoutSome() {
        if (!simulation.isOperatorDone()) {
            return; // The next view may tolerate fewer.
        }
        List<SimulatedReplica> listed = simulation.replicas().stream()
                .filter(SimulatedReplica::isListed)
                .toList();
        List<SimulatedReplica> faulty = new ArrayList<>(
                listed.stream().filter(SimulatedReplica::countsTowardF).toList());
        while (faulty.size() < stage.quorum().f()) {
            faulty.add(stage.world.pick(
                    listed.stream().filter(other -> !faulty.contains(other)).toList()));
        }
        if (faulty.size() > stage.quorum().f()) {
            return; // Some have yet to start for the first time.
        }
        heal();
        for (SimulatedReplica replica : faulty) {
            if (replica.isLying() && stage.world.chance(0.7)) {
                continue;
            }
            if (stage.world.random().nextBoolean()) {
                replica.whenStopped(() -> {});
                replica.kill();
            } else {
                stage.world.trace().note("network", "cuts off " + Party.name(replica.address()));
                stage.wires.drop(sent -> sent.touches(replica.address()));
            }
        }
        probe(simulation.newClient());
    }

    /** Heals the cluster, hands it to a liar, and demands progress for every identity. */
    void verifyUnderLyingLeader() {
        healAndConverge();
        for (int tries = 2 * stage.quorum().n();
                tries > 0 && !simulation.leader().isTraitor();
                tries--) {
            simulation.unseatCorrectLeader();
            simulation.run(UNSEAT_MILLIS);
        }
        for (int i = 0; i < SimulatedClient.IDENTITIES; i++) {
            SimulatedClient client = simulation.newClient();
            probe(client);
            client.close();
        }
    }

    void verify() {
        healAndConverge();
        simulation.await(
                "every call has finished", () -> simulation.users().stream().allMatch(SimulatedClient::isIdle));
        probe(simulation.newClient());
        Decision fresh = stage.decisions.after(stage.decisions.highest() - 1).get(0);
        Health.date(fresh.batch().header(), stage.wallMillis()).ifPresent(simulation::fail);
        simulation.users().forEach(this::probe);
        converge();
        simulation.run(SETTLE_MILLIS);
        // A guest's timers may never end.
        if (stage.traitors.isEmpty() && simulation.rogues().isEmpty() && stage.setup.guest == null) {
            watchIdle();
            awaitTimer();
        } else {
            watchLeaders();
        }
        converge();
        long state = simulation.correct().get(0).running().service.state();
        stage.calls.verify(state);
        stage.checkpoints.verify(state);
        stage.world.schedule().verify();
    }

    /** Once transfers' pins have lapsed, writes many periods' worth, and sees that the disks have let go of it. */
    void verifyDiskUse() {
        List.copyOf(simulation.users()).forEach(SimulatedClient::close);
        simulation.rogues().forEach(RogueClient::kill);
        simulation.replicas().forEach(SimulatedReplica::stopLying);
        simulation.run(PIN_MILLIS);
        SimulatedClient client = simulation.newClient();
        long requests = stage.setup.checkpointing.periodRequests();
        Job job = Job.COMMAND.sized(stage.setup.segmentBytes / 4, 0);
        client.keepCalling(job, 0).awaitMore((int) (PERIODS * requests));
        client.close();
        converge();
        simulation.run(SETTLE_MILLIS);
        long periodBytes = requests * (job.requestBytes() + INSTANCE_BYTES);
        for (SimulatedReplica machine : simulation.correct()) {
            long checkpointBytes = (long) stage.setup.stateBytes + PREAMBLE_BYTES;
            Health.disk(machine.address(), machine.diskBytes(), periodBytes, checkpointBytes, stage.setup.segmentBytes)
                    .ifPresent(simulation::fail);
        }
    }

    void healAndConverge() {
        heal();
        if (simulation.correct().stream().anyMatch(SimulatedReplica::hadStatePlanted)) {
            probe(simulation.newClient()); // A wrong state shows only in results.
        }
        converge();
    }

    /** A client that has gone may have left bundles with one follower, which forwards them one timeout after another. */
    private void awaitLeftovers() {
        long forwarded = -1;
        for (int round = 0;
                round < Limits.UNACKNOWLEDGED_BUNDLES && forwarded < simulation.times(Event.FORWARDED);
                round++) {
            forwarded = simulation.times(Event.FORWARDED);
            simulation.run(2 * stage.setup.timeoutMillis);
        }
    }

    /** A replica that has restarted with another heap may have to wait some seconds before it says so. */
    private void awaitAnnouncements() {
        long deadline = simulation.nowMillis() + SimulatedClient.PATIENCE_MILLIS;
        for (SimulatedReplica machine : simulation.correct()) {
            long heapBytes = (long) machine.heapMebibytes() * Limits.MIB;
            while (stage.announcedHeaps.getOrDefault(machine.address(), 0L) != heapBytes) {
                if (simulation.nowMillis() > deadline) {
                    simulation.fail("The heap of replica " + machine.address() + " never reaches the log");
                }
                simulation.run(POLL_MILLIS);
            }
        }
    }

    private void heal() {
        stage.world.trace().note("cluster", "is healed");
        stage.world.weather(Weather.CALM);
        stage.wires.heal();
        stage.onInstalled = machine -> {};
        for (SimulatedReplica machine : simulation.replicas()) {
            machine.repairDisk();
            machine.whenStopped(() -> {
                machine.repairDisk();
                machine.start();
            });
            machine.start();
        }
    }

    /** A client may first have to learn that its session expired while it was cut off. */
    private void probe(SimulatedClient user) {
        for (Job job : List.of(Job.COMMAND, Job.READ)) {
            Attempt attempt = user.call(job);
            if (attempt.failure() instanceof SessionExpiredException) {
                attempt = user.call(job);
            }
            if (!attempt.succeeded()) {
                simulation.fail(
                        "After healing, a call of " + Party.name(user.address()) + " ended with " + attempt.failure());
            }
        }
    }

    private void converge() {
        long deadline = simulation.nowMillis() + SimulatedClient.PATIENCE_MILLIS;
        for (Optional<String> problem = divergence(); problem.isPresent(); problem = divergence()) {
            if (simulation.nowMillis() > deadline) {
                simulation.fail("The healed cluster does not converge. " + problem.get());
            }
            simulation.run(POLL_MILLIS);
        }
    }

    private Optional<String> divergence() {
        if (!simulation.isOperatorDone()) {
            return Optional.of("The operator's change is not decided");
        }
        for (SimulatedReplica machine : simulation.replicas()) {
            // One whose every peer has gone too has nobody to tell it.
            if (!machine.isListed()
                    && !machine.misleads()
                    && simulation.correct().stream()
                            .anyMatch(other -> machine.remembered().lists(other.entry()))) {
                return Optional.of("Replica " + machine.address() + " has been removed, and does not stop");
            }
        }
        List<Health.Sample> samples = new ArrayList<>();
        for (SimulatedReplica machine : simulation.correct()) {
            if (!machine.isRunning()) {
                return Optional.of("Replica " + machine.address() + " is down");
            }
            samples.add(new Health.Sample(
                    machine.address(),
                    machine.status(),
                    machine.running().service.state()));
        }
        return Health.convergence(samples, stage.decisions.highest());
    }

    /** With no other client, only the timer itself can bring the batch that fires it. */
    private void awaitTimer() {
        List.copyOf(simulation.users()).forEach(SimulatedClient::close);
        SimulatedClient client = simulation.newClient();
        probe(client); // It may have to search for the members, and that time is not the timer's.
        Attempt attempt = client.submit(Job.COMMAND.ending(Job.Ending.PARKS));
        if (!stage.world.schedule().runUntil(attempt::isDone, TIMER_MILLIS)) {
            simulation.fail("A timer does not fire in the idle cluster");
        }
    }

    /** Faulty parties can keep a cluster busy, but not without a leader. */
    private void watchLeaders() {
        stage.world.trace().note("cluster", "should now keep its correct leaders");
        stage.leaders.watch();
        simulation.run(QUIET_MILLIS);
        stage.leaders.unrest(stage.traitors).ifPresent(simulation::fail);
    }

    private void watchIdle() {
        awaitLeftovers();
        awaitAnnouncements();
        for (int excuses = stage.quorum().f(); ; excuses--) {
            long accusations = simulation.times(Event.SLOW_LEADER);
            stage.leaders.watch();
            Optional<String> activity = idleActivity();
            if (activity.isEmpty()) {
                return;
            }
            simulation.run(SETTLE_MILLIS);
            // Keep-alives can show that a leader is slow because of where it is. It is then meant to be replaced.
            if (excuses == 0
                    || simulation.times(Event.SLOW_LEADER) == accusations
                    || !stage.leaders.deposedOnlyRemote(stage.setup.sites)) {
                simulation.fail(activity.get());
            }
        }
    }

    private Optional<String> idleActivity() {
        stage.world.trace().note("cluster", "should now be quiet");
        long decided;
        long regencies = simulation.times(Event.NEW_REGENCY);
        long noticed;
        do { // A client that has vanished leaves its session to expire, which takes a batch.
            decided = stage.decisions.highest();
            noticed = stage.histories.lastNoticeMillis();
            simulation.run(QUIET_MILLIS);
        } while (noticed != stage.histories.lastNoticeMillis());
        return Health.quiet(
                stage.decisions.after(decided),
                simulation.times(Event.NEW_REGENCY) - regencies,
                (double) QUIET_MILLIS / stage.setup.sessionTimeoutMillis);
    }
}
