package io.quorate.testkit.simulation;

import io.quorate.chain.Operation;
import io.quorate.chain.Order;
import io.quorate.crypto.Digest;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.testkit.simulation.check.RevocationChecker;
import io.quorate.testkit.simulation.world.Envelope;
import io.quorate.testkit.simulation.world.Party;
import io.quorate.testkit.simulation.world.Rule;
import java.util.List;

/**
 * Checks that a replica which misses a revocation stops serving the revoked identity in time. It hides the revocation
 * from one correct replica of a healed cluster, while that identity keeps sending it direct calls, reads and backup
 * fetches. {@link RevocationChecker} judges the answers.
 */
final class RevocationDrill {
    private static final String IDENTITY = "revoked";
    private static final int ROUND_MILLIS = 500;

    /** How the revocation is hidden from the victim. Messages from lying replicas always reach it. */
    enum Cut {
        /** It hears no correct replica. */
        ISOLATED,
        /** It gets the others' pings and positions, and none of their decisions. */
        LAGGING
    }

    private final Simulation simulation;
    private final Stage stage;
    private final RevocationChecker checker;
    private final LoneCaller caller;
    private final LoneCaller bystander;

    RevocationDrill(Simulation simulation) {
        this.simulation = simulation;
        stage = simulation.stage;
        checker = new RevocationChecker(stage.world::fail);
        caller = new LoneCaller(stage, IDENTITY);
        bystander = new LoneCaller(stage, "bystander");
        stage.watchers.add((replica, client, message) -> {
            if (!stage.traitors.contains(replica)) {
                checker.onSend(replica, stage.identity(client), message, simulation.nowMillis());
            }
        });
    }

    void run() {
        run(stage.world.pick(simulation.correct()), stage.world.pick(List.of(Cut.values())));
    }

    void run(SimulatedReplica victim, Cut cut) {
        int id = victim.address();
        orderBackup();
        awaitService(caller, victim);
        stage.world.trace().note("network", "leaves " + Party.name(id) + " " + cut);
        Rule rule = stage.wires.drop(sent -> sent.to() == id
                && sent.from() >= 0
                && !stage.traitors.contains(sent.from())
                && (cut == Cut.ISOLATED || !isSignOfLife(sent)));
        List<Integer> heard = simulation.view().ids().stream()
                .filter(member -> member == id || stage.traitors.contains(member))
                .toList();
        if (cut == Cut.ISOLATED && !stage.quorum().reachedBy(heard)) {
            checker.onCutOff(id, simulation.nowMillis());
        }
        Administrator.order(
                stage, new Order(IDENTITY, Digest.ZERO), () -> checker.onRevoked(IDENTITY, simulation.nowMillis()));
        for (long millis = 0; millis < RevocationChecker.WINDOW_MILLIS + 6 * ROUND_MILLIS; millis += ROUND_MILLIS) {
            // Make some calls slow, so that they are still running when the replica has to stop serving.
            caller.call(victim, stage.world.chance(0.5) ? 0 : stage.world.spread(3000));
            caller.read(victim);
            caller.fetch(victim);
            bystander.call(victim, 0);
            simulation.run(ROUND_MILLIS);
        }
        checker.onReconnected(id);
        rule.lift();
        awaitService(bystander, victim);
        caller.leave();
        bystander.leave();
    }

    /** The caller that is revoked. */
    LoneCaller caller() {
        return caller;
    }

    /**
     * Creates a backup for the caller to fetch. A client asks each replica for the backup's digest only once, so it
     * gets time to connect first.
     */
    private void orderBackup() {
        SimulatedClient client = simulation.newClient();
        simulation.run(ROUND_MILLIS);
        client.call(Job.of(Operation.CHECKPOINT));
    }

    /**
     * Waits until the replica answers a direct call. Without this, a replica that refused everybody would pass the
     * check.
     */
    private void awaitService(LoneCaller asker, SimulatedReplica replica) {
        int before = asker.served(replica, ReplyMessage.DirectReply.class);
        long deadline = simulation.nowMillis() + SimulatedClient.PATIENCE_MILLIS;
        while (asker.served(replica, ReplyMessage.DirectReply.class) == before) {
            if (simulation.nowMillis() > deadline) {
                simulation.fail("Replica " + replica.address() + " hears a quorum, and answers no direct call");
            }
            asker.call(replica, 0);
            simulation.run(ROUND_MILLIS);
        }
    }

    private static boolean isSignOfLife(Envelope sent) {
        return sent.is(PeerMessage.Ping.class)
                || sent.is(PeerMessage.Pong.class)
                || sent.is(PeerMessage.Position.class);
    }
}
