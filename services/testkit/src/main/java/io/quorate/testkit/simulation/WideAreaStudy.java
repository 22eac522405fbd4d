package io.quorate.testkit.simulation;

import io.quorate.host.CountedEvent;
import io.quorate.membership.LatencyForecast;
import io.quorate.membership.LeaderAndWeightPlanner;
import io.quorate.membership.Quorum;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.testkit.simulation.clients.CallOutcome;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.KeyedHashScheme;
import io.quorate.testkit.simulation.world.SentMessage;
import io.quorate.testkit.simulation.world.SimulatedKeyring;
import io.quorate.testkit.simulation.world.SimulatedWorld;
import io.quorate.testkit.simulation.world.SiteDistances;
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
public final class WideAreaStudy {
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

    private WideAreaStudy(SimulationSetup setup) {
        cluster = new Simulation(setup, new SimulatedWorld(1, false));
    }

    /**
     * Simulates a group of n replicas. A tuned group replies tentatively, and has the leader and weights that are
     * predicted to be fastest.
     */
    public static Finding of(double[][] roundTripMillis, int n, int f, boolean tuned) {
        SiteDistances sites = new SiteDistances(roundTripMillis);
        SimulationSetup setup =
                new SimulationSetup().executesEarly().sites(sites).sessionTimeoutMillis(3_600_000);
        setup.ids = IntStream.range(0, n).boxed().toList();
        setup.fixedF = f;
        setup.tentative = tuned;
        View view = new SimulatedKeyring(setup.model, setup.ids, new KeyedHashScheme(), new SplittableRandom(1))
                .genesis()
                .view()
                .withF(f);
        LatencyForecast forecast = new LatencyForecast(view, sites::roundTripMillis, tuned);
        if (tuned) {
            LeaderAndWeightPlanner.Plan plan = LeaderAndWeightPlanner.best(forecast, 0);
            setup.heavy = plan.heavy();
            setup.leader = plan.leader();
        }
        double[] predicted = forecast.commandMillis(Objects.requireNonNullElse(setup.leader, 0), setup.heavy);
        return new WideAreaStudy(setup)
                .run(LatencyForecast.median(Arrays.copyOf(predicted, Math.min(n, sites.count()))));
    }

    private Finding run(double predictedMillis) {
        SimulationSetup setup = cluster.context.setup;
        cluster.startAll();
        List<CallOutcome> openings = new ArrayList<>();
        for (int site = 0; site < setup.sites.count(); site++) {
            clients.add(cluster.newClient());
            openings.add(clients.get(site).submit(CallSpec.COMMAND));
        }
        cluster.await("every client has a session", () -> openings.stream().allMatch(CallOutcome::isDone));
        settle();
        cluster.network().drop(this::count);
        long startMillis = cluster.nowMillis();
        double commandMillis = median(CallSpec.COMMAND, ROUNDS);
        double readMillis = median(CallSpec.READ, 1);
        long commands = (long) ROUNDS * clients.size();
        if (cluster.times(CountedEvent.NEW_REGENCY) > 0) {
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

    private double median(CallSpec spec, int rounds) {
        double[] millis = new double[rounds * clients.size()];
        for (int i = 0; i < millis.length; i++) {
            long startMillis = cluster.nowMillis();
            if (!clients.get(i % clients.size()).call(spec).succeeded()) {
                cluster.fail("A call failed during the study");
            }
            millis[i] = (double) (cluster.nowMillis() - startMillis);
            settle();
        }
        return LatencyForecast.median(millis);
    }

    /** Waits until every replica has executed all that any has locked. */
    private void settle() {
        while (!cluster.replicas().stream()
                .allMatch(replica -> replica.status().executed() >= cluster.context.quorums.highestAccepted())) {
            cluster.run(10);
        }
    }

    private boolean count(SentMessage sent) {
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
