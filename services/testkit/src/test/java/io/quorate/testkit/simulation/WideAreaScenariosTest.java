package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.chain.Operation;
import io.quorate.chain.Subject;
import io.quorate.host.Event;
import io.quorate.membership.Forecast;
import io.quorate.message.ClientMessage;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.testkit.simulation.world.Rule;
import io.quorate.testkit.simulation.world.Sites;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;

/** Weights, tentative replies and distance. */
class WideAreaScenariosTest extends Scenarios {
    /** Three sites that are near each other, and two far from everything. */
    private static final double[][] ROUND_TRIPS = {
        {0, 40, 60, 200, 260},
        {40, 0, 70, 220, 240},
        {60, 70, 0, 180, 280},
        {200, 220, 180, 0, 300},
        {260, 240, 280, 300, 0}
    };

    private static Setup five() {
        return new Setup()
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

    private long millisOf(SimulatedClient client, Job job) {
        long startMillis = cluster.nowMillis();
        succeeds(client.call(job));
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
        succeeds(client.call(Job.READ));
        assertThat(ordered).isEmpty();

        replica(3).start();
        replica(4).start();
        cluster.run(2000);
        cluster.network().drop(sent -> sent.touches(0) || sent.touches(1));
        Attempt read = client.submit(Job.READ);
        Attempt command = client.submit(Job.COMMAND);
        cluster.run(10_000);
        assertThat(List.of(read, command)).noneMatch(Attempt::isDone);
        assertThat(cluster.times(Event.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @Test
    void aLearnerWaitsWhileOnlyTheWeightsMakeAQuorum() {
        start(new Setup().members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4, 5).heavy(0, 1));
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
                watch(PeerMessage.Ballot.class, sent -> sent.from() != 1 && sent.is(Subject.Kind.WRITE));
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
        Rule accepts = cluster.network().drop(sent -> sent.is(Subject.Kind.ACCEPT));
        Rule far = cluster.network().drop(sent -> sent.to() >= 3);
        commands(client, 1);
        assertThat(cluster.replicas()).allMatch(replica -> replica.status().decided() == decided);
        client.kill();
        cluster.replicas().forEach(SimulatedReplica::cutPower);
        accepts.lift();
        far.lift();
        // Without the old leader, which was one of the three that knew.
        IntStream.range(1, 5).forEach(id -> replica(id).start());
        commands(cluster.newClient(), 1);
        assertThat(cluster.times(Event.BOUND_SYNC)).isPositive();
        cluster.finish();
    }

    @Test
    void aReadAfterATentativeResultWaitsForTheDecision() {
        start(five());
        SimulatedClient writer = opened();
        SimulatedClient reader = opened();
        Rule accepts = cluster.network().hold(sent -> sent.is(Subject.Kind.ACCEPT));
        commands(writer, 1);
        Attempt read = reader.submit(Job.READ);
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
        cluster.network().drop(vote -> vote.is(Subject.Kind.WRITE) && vote.to() >= 2);
        Attempt attempt = client.submit(Job.COMMAND);
        cluster.run(500);
        assertThat(sent).hasSize(2);
        assertThat(attempt.isDone()).isFalse();
        cluster.finish();
    }

    @Test
    void anOrderAndAnAuditGetNoTentativeReplyNorDoesAServiceThatMayNotRunEarly() {
        start(five());
        SimulatedClient client = opened();
        succeeds(client.call(Job.of(Operation.AUDIT)));
        Administrator.revoke(cluster.stage, "nobody");
        cluster.await("it is revoked", () -> !cluster.stage.revoked.isEmpty());
        assertThat(cluster.times(Event.REPLIED_TENTATIVELY)).isBetween(1L, 5L);

        Setup late = five();
        late.executesEarly = false;
        start(late);
        commands(cluster.newClient(), 3);
        assertThat(cluster.times(Event.REPLIED_TENTATIVELY)).isZero();
    }

    @Test
    void latencyIsAsPredictedFromWhatTheReplicasMeasure() {
        start(five().sites(new Sites(ROUND_TRIPS)));
        List<SimulatedClient> clients = Stream.generate(this::opened).limit(5).toList();
        Forecast forecast = new Forecast(
                cluster.view(),
                (from, to) -> replica(from).status().roundTrips().stream()
                        .filter(trip -> trip.peer() == to)
                        .findAny()
                        .orElseThrow()
                        .millis(),
                true);
        for (int site = 0; site < 5; site++) {
            assertThat((double) millisOf(clients.get(site), Job.COMMAND))
                    .isCloseTo(forecast.commandMillis(0, List.of(0, 1))[site], Offset.offset(12.0));
            assertThat((double) millisOf(clients.get(site), Job.READ))
                    .isCloseTo(forecast.queryMillis(List.of(0, 1))[site], Offset.offset(12.0));
        }
    }

    @Test
    void largeResultsSoonComeFromANearReplica() {
        double[][] millis = new double[5][5];
        IntStream.range(0, 5)
                .forEach(from -> Arrays.setAll(millis[from], to -> from == to ? 0 : Math.max(from, to) < 3 ? 40 : 80));
        start(five().sites(new Sites(millis)));

        // Six at the first site, each of which has begun with a random replier.
        for (int i = 0; i < 6; i++) {
            SimulatedClient client = opened();
            IntStream.range(1, 5).forEach(site -> cluster.newClient().kill());
            Job small = i % 2 == 0 ? Job.READ : Job.COMMAND;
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
        start(new Setup().sites(new Sites(far)));
        cluster.run(3000);
        List<Load> loads = Stream.generate(() -> cluster.newClient().keepCalling(Job.COMMAND, 10))
                .limit(4)
                .toList();
        loads.get(3).awaitMore(15);
        assertThat(cluster.times(Event.NEW_REGENCY) + cluster.times(Event.FORWARDED))
                .isZero();
        cluster.isolate(0);
        loads.get(3).awaitMore(5);
        assertThat(regency(1)).isEqualTo(1);
    }

    @Test
    void losingAHeavyReplicaOrTheLeadersSiteOnlySlowsTheGroup() {
        start(five().sites(new Sites(ROUND_TRIPS)));
        List<Load> loads = Stream.generate(() -> cluster.newClient().keepCalling(Job.COMMAND, 100))
                .limit(5)
                .toList();
        for (int lost : List.of(1, 0)) {
            Rule silence = cluster.network().drop(sent -> sent.touches(lost));
            loads.get(4).awaitMore(30);
            assertThat(regency(2)).isEqualTo(lost == 0 ? 1 : 0);
            silence.lift();
            loads.get(4).awaitMore(10);
        }
        loads.forEach(Load::stop);
        assertThat(loads).allMatch(load -> load.failures() == 0);
        cluster.finish();
    }

    @Test
    void aStateCrossesALongLinkInFewerRoundTripsThanAFixedWindowTakes() {
        double[][] far = {{0, 200}, {200, 0}};
        int chunks = 96;
        start(new Setup()
                .members(FaultModel.CRASH, 0, 1, 2)
                .sites(new Sites(far))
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
        start(new Setup().executesEarly().sites(new Sites(far)).sessionTimeoutMillis(1300));
        commands(cluster.newClient(), 1);
        commands(cluster.newClient(), 1);
        long decided = cluster.stage.decisions.highest();
        cluster.run(20_000);
        assertThat(cluster.stage.decisions.after(decided))
                .isNotEmpty()
                .noneMatch(decision -> decision.batch().bundles().isEmpty());
    }

    @Test
    void theStudyCountsEveryVote() {
        Study.Finding tuned = Study.of(ROUND_TRIPS, 5, 1, true);
        assertThat(tuned.quorum()).isEqualTo(3);
        assertThat(tuned.commandMillis())
                .isLessThan(Study.of(ROUND_TRIPS, 5, 1, false).commandMillis() / 2);
        assertThat(tuned.votes()).isBetween(4L + 2 * 3 * 4, 2 * (4L + 2 * 5 * 4));
    }
}
