package io.quorate.testkit.simulation;

import io.quorate.host.Event;
import io.quorate.membership.Forecast;
import io.quorate.membership.Planner;
import io.quorate.membership.Quorum;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.testkit.simulation.world.Envelope;
import io.quorate.testkit.simulation.world.KeyedHashScheme;
import io.quorate.testkit.simulation.world.Keyring;
import io.quorate.testkit.simulation.world.Sites;
import io.quorate.testkit.simulation.world.World;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Measures the latency and the number of messages of a simulated group that is spread over distant sites, for
 * {@code scripts/wan --simulate}. Computing takes almost no simulated time, so the results show only what the protocol
 * and the distances cost.
 */
public final class Study {
    private static final int ROUNDS = 2;

    /**
     * The results for one group. The latencies are medians over one client at each site, and the clients call in turn.
     *
     * @param votes the PROPOSEs, WRITEs and ACCEPTs for one command, repeated ones included
     * @param replies the replies to it, tentative or not
     * @param upkeep the positions, pings and marks of one replica in a second
     */
    public record Finding(
            int n,
            int f,
            boolean tuned,
            int quorum,
            double commandMillis,
            double predictedMillis,
            double readMillis,
            long votes,
            long replies,
            long upkeep) {}

    private final Simulation cluster;
    private final List<SimulatedClient> clients = new ArrayList<>();
    private long votes;
    private long replies;
    private long upkeep;

    private Study(Setup setup) {
        cluster = new Simulation(setup, new World(1, false));
    }

    /**
     * Simulates a group of n replicas. A tuned group replies tentatively, and has the leader and weights that are
     * predicted to be fastest.
     */
    public static Finding of(double[][] roundTripMillis, int n, int f, boolean tuned) {
        Sites sites = new Sites(roundTripMillis);
        Setup setup = new Setup().executesEarly().sites(sites).sessionTimeoutMillis(3_600_000);
        setup.ids = IntStream.range(0, n).boxed().toList();
        setup.fixedF = f;
        setup.tentative = tuned;
        View view = new Keyring(setup.model, setup.ids, new KeyedHashScheme(), new SplittableRandom(1))
                .genesis()
                .view()
                .withF(f);
        Forecast forecast = new Forecast(view, sites::roundTripMillis, tuned);
        if (tuned) {
            Planner.Plan plan = Planner.best(forecast, 0);
            setup.heavy = plan.heavy();
            setup.leader = plan.leader();
        }
        double[] predicted = forecast.commandMillis(Objects.requireNonNullElse(setup.leader, 0), setup.heavy);
        return new Study(setup).run(Forecast.median(Arrays.copyOf(predicted, Math.min(n, sites.count()))));
    }

    private Finding run(double predictedMillis) {
        Setup setup = cluster.stage.setup;
        cluster.startAll();
        List<Attempt> openings = new ArrayList<>();
        for (int site = 0; site < setup.sites.count(); site++) {
            clients.add(cluster.newClient());
            openings.add(clients.get(site).submit(Job.COMMAND));
        }
        cluster.await("every client has a session", () -> openings.stream().allMatch(Attempt::isDone));
        settle();
        cluster.network().drop(this::count);
        long startMillis = cluster.nowMillis();
        double commandMillis = median(Job.COMMAND, ROUNDS);
        double readMillis = median(Job.READ, 1);
        long commands = (long) ROUNDS * clients.size();
        if (cluster.times(Event.NEW_REGENCY) > 0) {
            cluster.fail("The leader changed during the study");
        }
        Quorum quorum = cluster.view().quorum();
        return new Finding(
                quorum.n(),
                quorum.f(),
                setup.tentative,
                quorum.fewest(),
                commandMillis,
                predictedMillis,
                readMillis,
                votes / commands,
                replies / commands,
                upkeep * 1000 / (cluster.nowMillis() - startMillis) / quorum.n());
    }

    private double median(Job job, int rounds) {
        double[] millis = new double[rounds * clients.size()];
        for (int i = 0; i < millis.length; i++) {
            long startMillis = cluster.nowMillis();
            if (!clients.get(i % clients.size()).call(job).succeeded()) {
                cluster.fail("A call failed during the study");
            }
            millis[i] = (double) (cluster.nowMillis() - startMillis);
            settle();
        }
        return Forecast.median(millis);
    }

    /** Waits until every replica has executed all that any has locked. */
    private void settle() {
        while (!cluster.replicas().stream()
                .allMatch(replica -> replica.status().executed() >= cluster.stage.quorums.highestAccepted())) {
            cluster.run(10);
        }
    }

    private boolean count(Envelope sent) {
        if (sent.is(PeerMessage.Ballot.class) || sent.is(PeerMessage.Propose.class)) {
            votes++;
        } else if (sent.is(ReplyMessage.Reply.class) || sent.is(ReplyMessage.Tentative.class)) {
            replies++;
        } else if (sent.is(PeerMessage.class)) {
            upkeep++;
        }
        return false;
    }
}
