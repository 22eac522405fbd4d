package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.host.CountedEvent;
import io.quorate.membership.LatencyForecast;
import io.quorate.message.ClientMessage;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.clients.AdministratorOrderCall;
import io.quorate.testkit.simulation.clients.CallOutcome;
import io.quorate.testkit.simulation.clients.RepeatingCaller;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.NetworkRule;
import io.quorate.testkit.simulation.world.SiteDistances;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;

/** Weights, tentative replies and distance. */
class WideAreaScenariosTest extends ScenarioTestBase {
    /** Three sites that are near each other, and two far from everything. */
    private static final double[][] ROUND_TRIPS = {
        {0, 40, 60, 200, 260},
        {40, 0, 70, 220, 240},
        {60, 70, 0, 180, 280},
        {200, 220, 180, 0, 300},
        {260, 240, 280, 300, 0}
    };

    private static SimulationSetup five() {
        return new SimulationSetup()
                .members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4)
                .heavy(0, 1)
                .repliesTentatively();
    }

    private SimulatedClient opened() {
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        cluster.run(400);
        return client;
    }

    private long millisOf(SimulatedClient client, CallSpec spec) {
        long startMillis = cluster.nowMillis();
        succeeds(client.call(spec));
        long millis = cluster.nowMillis() - startMillis;
        cluster.run(400);
        return millis;
    }

    @Test
    void theHeavyTwoAndOneOtherDecideAndReadWhileTheOtherThreeDoNothing() {
        start(five());
        SimulatedClient client = opened();
        replica(3).kill();
        replica(4).kill();
        commands(client, 3);
        List<ClientMessage.Submit> ordered = watch(ClientMessage.Submit.class, sent -> true);
        succeeds(client.call(CallSpec.READ));
        assertThat(ordered).isEmpty();

        replica(3).start();
        replica(4).start();
        cluster.run(2000);
        cluster.network().drop(sent -> sent.touches(0) || sent.touches(1));
        CallOutcome read = client.submit(CallSpec.READ);
        CallOutcome command = client.submit(CallSpec.COMMAND);
        cluster.run(10_000);
        assertThat(List.of(read, command)).noneMatch(CallOutcome::isDone);
        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @Test
    void aLearnerWaitsWhileOnlyTheWeightsMakeAQuorum() {
        start(new SimulationSetup()
                .members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4, 5)
                .heavy(0, 1));
        SimulatedClient client = opened();
        List.of(3, 4, 5).forEach(id -> replica(id).kill());
        cluster.operator().enlist(6, 0);
        cluster.run(10_000);
        commands(client, 3);
        assertThat(replica(6).status().decided()).isPositive();

        List.of(3, 4, 5).forEach(id -> replica(id).start());
        cluster.finish();
    }

    @Test
    void aSyncOfThreeLightReportsIsRefused() {
        start(five().heavy(0, 4));
        SimulatedClient client = opened();
        rewriteAt(
                1,
                message -> message instanceof PeerMessage.Sync sync
                        ? new PeerMessage.Sync(
                                sync.view(),
                                sync.regency(),
                                sync.reports().stream()
                                        .filter(report -> report.vote().voter() != 4)
                                        .toList())
                        : message);
        List<PeerMessage.Sync> syncs = watch(PeerMessage.Sync.class, sent -> sent.from() == 1);
        List<PeerMessage.Ballot> writes =
                watch(PeerMessage.Ballot.class, sent -> sent.from() != 1 && sent.is(VoteSubject.Kind.WRITE));
        replica(0).kill();
        commands(client, 1);
        assertThat(syncs).isNotEmpty().allMatch(sync -> sync.reports().size() == 3);
        assertThat(writes).isNotEmpty().noneMatch(write -> write.subject().regency() == 1);
        cluster.finish();
    }

    @Test
    void aTentativeResultSurvivesThoughNobodyDecidedItAndAllLosePower() {
        start(five());
        SimulatedClient client = opened();
        long decided = replica(0).status().decided();
        NetworkRule accepts = cluster.network().drop(sent -> sent.is(VoteSubject.Kind.ACCEPT));
        NetworkRule far = cluster.network().drop(sent -> sent.to() >= 3);
        commands(client, 1);
        assertThat(cluster.replicas()).allMatch(replica -> replica.status().decided() == decided);
        client.kill();
        cluster.replicas().forEach(SimulatedReplica::cutPower);
        accepts.lift();
        far.lift();
        // Without the old leader, which was one of the three that knew.
        IntStream.range(1, 5).forEach(id -> replica(id).start());
        commands(cluster.newClient(), 1);
        assertThat(cluster.times(CountedEvent.BOUND_SYNC)).isPositive();
        cluster.finish();
    }

    @Test
    void aReadAfterATentativeResultWaitsForTheDecision() {
        start(five());
        SimulatedClient writer = opened();
        SimulatedClient reader = opened();
        NetworkRule accepts = cluster.network().hold(sent -> sent.is(VoteSubject.Kind.ACCEPT));
        commands(writer, 1);
        CallOutcome read = reader.submit(CallSpec.READ);
        cluster.run(500);
        assertThat(read.isDone()).isFalse();
        accepts.lift();
        cluster.await("the read ends", read::isDone);
        succeeds(read);
        cluster.finish();
    }

    @Test
    void theTentativeRepliesOfBothHeavyReplicasAloneSettleNothing() {
        start(five());
        SimulatedClient client = opened();
        List<ReplyMessage.Tentative> sent = watch(ReplyMessage.Tentative.class, any -> true);
        cluster.network().drop(vote -> vote.is(VoteSubject.Kind.WRITE) && vote.to() >= 2);
        CallOutcome outcome = client.submit(CallSpec.COMMAND);
        cluster.run(500);
        assertThat(sent).hasSize(2);
        assertThat(outcome.isDone()).isFalse();
        cluster.finish();
    }

    @Test
    void anOrderAndAnAuditGetNoTentativeReplyNorDoesAServiceThatMayNotRunEarly() {
        start(five());
        SimulatedClient client = opened();
        succeeds(client.call(CallSpec.of(RequestKind.AUDIT)));
        AdministratorOrderCall.revoke(cluster.context, "nobody");
        cluster.await("it is revoked", () -> !cluster.context.revoked.isEmpty());
        assertThat(cluster.times(CountedEvent.REPLIED_TENTATIVELY)).isBetween(1L, 5L);

        SimulationSetup late = five();
        late.executesEarly = false;
        start(late);
        commands(cluster.newClient(), 3);
        assertThat(cluster.times(CountedEvent.REPLIED_TENTATIVELY)).isZero();
    }

    @Test
    void latencyIsAsPredictedFromWhatTheReplicasMeasure() {
        start(five().sites(new SiteDistances(ROUND_TRIPS)));
        List<SimulatedClient> clients = Stream.generate(this::opened).limit(5).toList();
        LatencyForecast forecast = new LatencyForecast(
                cluster.view(),
                (from, to) -> replica(from).status().roundTrips().stream()
                        .filter(trip -> trip.peer() == to)
                        .findAny()
                        .orElseThrow()
                        .millis(),
                true);
        for (int site = 0; site < 5; site++) {
            assertThat((double) millisOf(clients.get(site), CallSpec.COMMAND))
                    .isCloseTo(forecast.commandMillis(0, List.of(0, 1))[site], Offset.offset(12.0));
            assertThat((double) millisOf(clients.get(site), CallSpec.READ))
                    .isCloseTo(forecast.queryMillis(List.of(0, 1))[site], Offset.offset(12.0));
        }
    }

    @Test
    void largeResultsSoonComeFromANearReplica() {
        double[][] millis = new double[5][5];
        IntStream.range(0, 5)
                .forEach(from -> Arrays.setAll(millis[from], to -> from == to ? 0 : Math.max(from, to) < 3 ? 40 : 80));
        start(five().sites(new SiteDistances(millis)));

        // Six at the first site, each of which has begun with a random replier.
        for (int i = 0; i < 6; i++) {
            SimulatedClient client = opened();
            IntStream.range(1, 5).forEach(site -> cluster.newClient().kill());
            CallSpec small = i % 2 == 0 ? CallSpec.READ : CallSpec.COMMAND;
            long smallMillis = millisOf(client, small);
            millisOf(client, small.sized(0, 4000));
            assertThat(millisOf(client, small.sized(0, 4000))).isLessThan(smallMillis + 10);
            client.close();
        }
    }

    @Test
    void aGroupWhoseRoundTripsExceedItsTimeoutKeepsItsLeaderAndStillReplacesADeadOne() {
        double[][] far = new double[4][4];
        IntStream.range(0, 4).forEach(from -> Arrays.setAll(far[from], to -> from == to ? 0 : 1200));
        start(new SimulationSetup().sites(new SiteDistances(far)));
        cluster.run(3000);
        List<RepeatingCaller> loads = Stream.generate(() -> cluster.newClient().keepCalling(CallSpec.COMMAND, 10))
                .limit(4)
                .toList();
        loads.get(3).awaitMore(15);
        assertThat(cluster.times(CountedEvent.NEW_REGENCY) + cluster.times(CountedEvent.FORWARDED))
                .isZero();
        cluster.isolate(0);
        loads.get(3).awaitMore(5);
        assertThat(regency(1)).isEqualTo(1);
    }

    @Test
    void losingAHeavyReplicaOrTheLeadersSiteOnlySlowsTheGroup() {
        start(five().sites(new SiteDistances(ROUND_TRIPS)));
        List<RepeatingCaller> loads = Stream.generate(() -> cluster.newClient().keepCalling(CallSpec.COMMAND, 100))
                .limit(5)
                .toList();
        for (int lost : List.of(1, 0)) {
            NetworkRule silence = cluster.network().drop(sent -> sent.touches(lost));
            loads.get(4).awaitMore(30);
            assertThat(regency(2)).isEqualTo(lost == 0 ? 1 : 0);
            silence.lift();
            loads.get(4).awaitMore(10);
        }
        loads.forEach(RepeatingCaller::stop);
        assertThat(loads).allMatch(load -> load.failures() == 0);
        cluster.finish();
    }

    @Test
    void aStateCrossesALongLinkInFewerRoundTripsThanAFixedWindowTakes() {
        double[][] far = {{0, 200}, {200, 0}};
        int chunks = 96;
        start(new SimulationSetup()
                .members(FaultModel.CRASH, 0, 1, 2)
                .sites(new SiteDistances(far))
                .checkpointEvery(4)
                .stateBytes(chunks * TransferMessage.Chunk.BYTES)
                .segmentBytes(4096));
        commands(cluster.newClient(), 14);
        replica(1).wipe();
        List<TransferMessage.Chunk> sent = watch(TransferMessage.Chunk.class, chunk -> chunk.to() == 1);
        replica(1).start();
        cluster.await("the download begins", () -> !sent.isEmpty());
        long startMillis = cluster.nowMillis();
        cluster.await("it ends", () -> sent.size() >= chunks);
        assertThat(cluster.nowMillis() - startMillis).isLessThan(200L * chunks / 8 / 2);
    }

    @Test
    void aSessionThatWasRenewedJustInTimeCostsNoEmptyBatch() {
        double[][] far = new double[4][4];
        IntStream.range(0, 4).forEach(from -> Arrays.setAll(far[from], to -> from == to ? 0 : 260));
        start(new SimulationSetup()
                .executesEarly()
                .sites(new SiteDistances(far))
                .sessionTimeoutMillis(1300));
        commands(cluster.newClient(), 1);
        commands(cluster.newClient(), 1);
        long decided = cluster.context.decisions.highest();
        cluster.run(20_000);
        assertThat(cluster.context.decisions.after(decided))
                .isNotEmpty()
                .noneMatch(decision -> decision.batch().bundles().isEmpty());
    }

    @Test
    void theStudyCountsEveryVote() {
        WideAreaStudy.Finding tuned = WideAreaStudy.of(ROUND_TRIPS, 5, 1, true);
        assertThat(tuned.quorum()).isEqualTo(3);
        assertThat(tuned.commandMillis())
                .isLessThan(WideAreaStudy.of(ROUND_TRIPS, 5, 1, false).commandMillis() / 2);
        assertThat(tuned.votes()).isBetween(4L + 2 * 3 * 4, 2 * (4L + 2 * 5 * 4));
    }
}
