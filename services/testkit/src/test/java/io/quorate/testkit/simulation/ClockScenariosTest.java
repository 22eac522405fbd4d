package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.host.CountedEvent;
import io.quorate.message.MemoryAndClockStatus;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.service.CallSpec;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Clocks that jump. The right clocks are two years behind the simulator's, which no date may pass. */
class ClockScenariosTest extends ScenarioTestBase {
    private static final long YEAR_MILLIS = 365 * 86_400_000L;
    private static final long RIGHT_MILLIS = -2 * YEAR_MILLIS;
    private static final int SESSION_MILLIS = 5000;

    static Stream<SimulationSetup> groups() {
        return Stream.of(
                new SimulationSetup(),
                new SimulationSetup().members(FaultModel.CRASH, 0, 1, 2),
                new SimulationSetup().members(FaultModel.CRASH, 0));
    }

    private SimulatedClient begin(SimulationSetup setup) {
        format(setup);
        setAllClocks(0);
        cluster.startAll();
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        return client;
    }

    private void setAllClocks(long errorMillis) {
        cluster.replicas().forEach(replica -> replica.setClockError(RIGHT_MILLIS + errorMillis));
    }

    private void jumpAheadWriteAndReturn(SimulatedClient client) {
        setAllClocks(YEAR_MILLIS);
        client.call(CallSpec.COMMAND);
        setAllClocks(0);
    }

    private MemoryAndClockStatus condition(int id) {
        cluster.run(2500);
        return replica(id).status().condition();
    }

    /** How long the service takes to hear that a client has vanished, which is a duration in agreed time. */
    private long millisUntilASessionEnds() {
        SimulatedClient vanishing = cluster.newClient();
        commands(vanishing, 1);
        cluster.run(100);
        int last = cluster.replicas().size() - 1;
        int steps = cluster.commandsIn(last);
        long startMillis = cluster.nowMillis();
        vanishing.kill();
        cluster.await("its session ends", () -> cluster.commandsIn(last) > steps);
        return cluster.nowMillis() - startMillis;
    }

    @ParameterizedTest
    @MethodSource("groups")
    void durationsRunAtTheRealRateOnceTheClocksAreBack(SimulationSetup setup) {
        jumpAheadWriteAndReturn(begin(setup.sessionTimeoutMillis(SESSION_MILLIS)));
        cluster.run(1000);

        assertThat(millisUntilASessionEnds()).isBetween(SESSION_MILLIS - 200L, SESSION_MILLIS + 2500L);
        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();
        MemoryAndClockStatus condition = condition(0);
        assertThat(condition.leadMillis()).isBetween(YEAR_MILLIS - 10_000, YEAR_MILLIS);
        assertThat(condition.skippedMillis()).isBetween(YEAR_MILLIS, YEAR_MILLIS + 10_000);
        assertThat(condition.warnings()).anyMatch(warning -> warning.contains("set back by 365 days"));
    }

    @Test
    void theyAlsoDoAfterEveryReplicaHasRestartedFromACheckpoint() {
        SimulatedClient client =
                begin(new SimulationSetup().sessionTimeoutMillis(SESSION_MILLIS).checkpointEvery(4));
        jumpAheadWriteAndReturn(client);
        commands(client, 20);
        cluster.replicas().forEach(SimulatedReplica::kill);
        cluster.startAll();
        commands(client, 1);

        assertThat(millisUntilASessionEnds()).isBetween(SESSION_MILLIS - 200L, SESSION_MILLIS + 2500L);
        assertThat(condition(2).leadMillis()).isGreaterThan(YEAR_MILLIS - 60_000);
    }

    @Test
    void aLeaderThatStaysInTheFutureIsReplacedInAnIdleCluster() {
        jumpAheadWriteAndReturn(begin(new SimulationSetup().sessionTimeoutMillis(3_600_000)));
        replica(0).setClockError(RIGHT_MILLIS + YEAR_MILLIS);
        long startMillis = cluster.nowMillis();

        cluster.await("the date is back", () -> replica(1).status().condition().leadMillis() > 0);

        assertThat(cluster.nowMillis() - startMillis).isLessThan(6000);
        assertThat(regency(1)).isPositive();
    }

    @Test
    void aLeaderCannotHoldTimeStillInTheFuture() {
        SimulatedClient client = begin(new SimulationSetup().sessionTimeoutMillis(3_600_000));
        jumpAheadWriteAndReturn(client);
        // Its clock reads just before the last date, so it proposes that date again.
        replica(0).setClockError(RIGHT_MILLIS + YEAR_MILLIS - 20_000);

        commands(cluster.newClient(), 1);

        assertThat(regency(1)).isPositive();
        assertThat(condition(1).leadMillis()).isPositive();
    }

    @Test
    void aLeaderCannotMakeTimeRaceByMovingTheDateBackAndForth() {
        SimulatedClient client = begin(new SimulationSetup().sessionTimeoutMillis(3_600_000));
        replica(0).lie(tools -> new Liar() {});
        replica(0).setClockError(RIGHT_MILLIS + 29_000);
        commands(client, 1);
        rewriteAt(0, message -> {
            if (!(message instanceof PeerMessage.Propose honest)) {
                return message;
            }
            BatchHeader old = honest.header();
            BatchHeader earlier = new BatchHeader(
                    old.clusterId(),
                    old.instance(),
                    old.previous(),
                    old.proposer(),
                    old.timestampMillis() - 58_000,
                    old.bundles(),
                    old.nextView());
            return new PeerMessage.Propose(honest.view(), honest.regency(), earlier, honest.inline());
        });

        commands(client, 3);

        assertThat(regency(1)).isPositive();
        assertThat(condition(1).leadMillis()).isZero();
    }

    @Test
    void oneWrongClockMovesNothingAndIsNamed() {
        SimulatedClient client = begin(new SimulationSetup());
        for (int leader = 0; leader < 2; leader++) {
            replica(leader).setClockError(RIGHT_MILLIS + (leader == 0 ? YEAR_MILLIS : -YEAR_MILLIS));
            commands(client, 3);

            assertThat(condition(leader).warnings())
                    .singleElement()
                    .asString()
                    .startsWith("Its clock is 365 days " + (leader == 0 ? "ahead" : "behind"));
            assertThat(condition(3).warnings()).isEmpty();
            long decided = replica(3).status().decided();
            cluster.run(5000);
            assertThat(replica(3).status().decided()).isLessThanOrEqualTo(decided + 1);
            setAllClocks(0);
        }
    }

    @Test
    void clocksThatVisitThePastEndNoSession() {
        SimulatedClient client = begin(new SimulationSetup());
        setAllClocks(-YEAR_MILLIS);
        commands(client, 1);
        setAllClocks(0);
        commands(client, 1);

        assertThat(cluster.commandsIn(0)).isLessThanOrEqualTo(3);
        MemoryAndClockStatus condition = condition(0);
        assertThat(condition.leadMillis()).isLessThan(1000);
        assertThat(condition.skippedMillis()).isLessThan(1000);
    }

    @Test
    void anIdleClusterSkipsNoTimeAndAStoppedOneDoes() {
        begin(new SimulationSetup().sessionTimeoutMillis(86_400_000));
        List<PeerMessage.Propose> proposals = watch(PeerMessage.Propose.class, sent -> sent.to() == 1);
        cluster.run(11 * 60_000);
        assertThat(proposals).hasSize(2);
        assertThat(condition(0).skippedMillis()).isZero();
        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();

        cluster.replicas().forEach(SimulatedReplica::kill);
        cluster.run(3_600_000);
        cluster.startAll();

        cluster.await("the gap is seen", () -> replica(0).status().condition().skippedMillis() >= 3_600_000);
        assertThat(condition(0).leadMillis()).isZero();
        assertThat(condition(0).warnings()).singleElement().asString().contains("the cluster was stopped");
    }
}
