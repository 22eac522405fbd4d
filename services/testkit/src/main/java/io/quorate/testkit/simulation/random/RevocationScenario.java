package io.quorate.testkit.simulation.random;

import io.quorate.crypto.Digest;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.testkit.simulation.Simulation;
import io.quorate.testkit.simulation.check.RevocationChecker;
import io.quorate.testkit.simulation.clients.AdministratorOrderCall;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.clients.SingleReplicaCaller;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.NetworkParty;
import io.quorate.testkit.simulation.world.NetworkRule;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.List;

/**
 * Checks that a replica which misses a revocation stops serving the revoked identity in time. It hides the revocation
 * from one correct replica of a healed cluster, while that identity keeps sending it direct calls, reads and backup
 * fetches. {@link RevocationChecker} judges the answers.
 */
public final class RevocationScenario {
    private static final String IDENTITY = "revoked";
    private static final int ROUND_MILLIS = 500;

    /** How the revocation is hidden from the victim. Messages from lying replicas always reach it. */
    public enum Cut {
        /** It hears no correct replica. */
        ISOLATED,
        /** It gets the others' pings and positions, and none of their decisions. */
        LAGGING
    }

    private final Simulation simulation;
    private final SimulationContext context;
    private final RevocationChecker checker;
    private final SingleReplicaCaller caller;
    private final SingleReplicaCaller bystander;

    public RevocationScenario(Simulation simulation) {
        this.simulation = simulation;
        context = simulation.context;
        checker = new RevocationChecker(context.world::fail);
        caller = new SingleReplicaCaller(context, IDENTITY);
        bystander = new SingleReplicaCaller(context, "bystander");
        context.replyObservers.add((replica, client, message) -> {
            if (!context.orderingLiars.contains(replica)) {
                checker.onSend(replica, context.identity(client), message, simulation.nowMillis());
            }
        });
    }

    void run() {
        run(context.world.pick(simulation.correct()), context.world.pick(List.of(Cut.values())));
    }

    public void run(SimulatedReplica victim, Cut cut) {
        int id = victim.address();
        orderBackup();
        awaitService(caller, victim);
        context.world.trace().note("network", "leaves " + NetworkParty.name(id) + " " + cut);
        NetworkRule rule = context.network.drop(sent -> sent.to() == id
                && sent.from() >= 0
                && !context.orderingLiars.contains(sent.from())
                && (cut == Cut.ISOLATED || !isSignOfLife(sent)));
        List<Integer> heard = simulation.view().ids().stream()
                .filter(member -> member == id || context.orderingLiars.contains(member))
                .toList();
        if (cut == Cut.ISOLATED && !context.quorum().reachedBy(heard)) {
            checker.onCutOff(id, simulation.nowMillis());
        }
        AdministratorOrderCall.order(
                context,
                new IdentityKeyUpdate(IDENTITY, Digest.ZERO),
                () -> checker.onRevoked(IDENTITY, simulation.nowMillis()));
        for (long millis = 0; millis < RevocationChecker.WINDOW_MILLIS + 6 * ROUND_MILLIS; millis += ROUND_MILLIS) {
            // Make some calls slow, so that they are still running when the replica has to stop serving.
            caller.call(victim, context.world.chance(0.5) ? 0 : context.world.spread(3000));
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
    public SingleReplicaCaller caller() {
        return caller;
    }

    /**
     * Creates a backup for the caller to fetch. A client asks each replica for the backup's digest only once, so it
     * gets time to connect first.
     */
    private void orderBackup() {
        SimulatedClient client = simulation.newClient();
        simulation.run(ROUND_MILLIS);
        client.call(CallSpec.of(RequestKind.CHECKPOINT));
    }

    /**
     * Waits until the replica answers a direct call. Without this, a replica that refused everybody would pass the
     * check.
     */
    private void awaitService(SingleReplicaCaller asker, SimulatedReplica replica) {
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

    private static boolean isSignOfLife(SentMessage sent) {
        return sent.is(PeerMessage.Ping.class)
                || sent.is(PeerMessage.Pong.class)
                || sent.is(PeerMessage.Position.class);
    }
}
