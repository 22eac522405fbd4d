package io.quorate.testkit.simulation;

import io.quorate.FaultModel;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.testkit.simulation.attacks.AttackRun;
import io.quorate.testkit.simulation.attacks.SimulatedAttack;
import io.quorate.testkit.simulation.clients.AttackerSession;
import io.quorate.testkit.simulation.clients.CallOutcome;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.SimulatedWorld;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * In each scenario three correct clients keep calling while faulty parties attack. They must keep 70% of their
 * throughput and all of their results, no bundle of theirs may wait five seconds, and correct leaders must stay.
 */
class AttackScenariosTest extends ScenarioTestBase {
    @Test
    void aCensorIsReplaced() {
        withstands(SimulatedAttack.CENSORING_LEADER);
    }

    @Test
    void aCensorThatMakesFollowersSeemBehindIsReplaced() {
        withstands(SimulatedAttack.STALLED_TIMERS);
    }

    @Test
    void manySessionsThatSendOnlyToTheLeaderSlowNobody() {
        withstands(SimulatedAttack.LEADER_ONLY_BUNDLES);
    }

    @Test
    void manySessionsThatSendToFewReplicasSlowNobody() {
        withstands(SimulatedAttack.SCATTERED_BUNDLES);
    }

    @Test
    void aFollowerThatKeepsFetchingLargeBatchesSlowsNobody() {
        withstands(SimulatedAttack.BATCH_FETCHES);
    }

    @Test
    void aFollowerThatKeepsMissingLargeProposalsSlowsNobody() {
        withstands(SimulatedAttack.REPEATED_POSITIONS);
    }

    @Test
    void connectionsThatKeepAskingForLargeResultsSlowNobody() {
        withstands(SimulatedAttack.RESULT_FETCHES);
    }

    @Test
    void costlyReadsGetOnlyTheirShare() {
        withstands(SimulatedAttack.COSTLY_READS);
    }

    @Test
    void checkpointsOfUnacknowledgedResultsSlowNobody() {
        withstands(SimulatedAttack.CHECKPOINTS);
    }

    @Test
    void auditsOfUnacknowledgedResultsSlowNobody() {
        withstands(SimulatedAttack.AUDITS);
    }

    @Test
    void slowCommandsGetOnlyTheirShare() {
        withstands(SimulatedAttack.SLOW_COMMANDS);
    }

    @Test
    void largeResultsPushOutNobodyElses() {
        withstands(SimulatedAttack.LARGE_RESULTS);
    }

    @Test
    void bundlesThatFillThePoolKeepNobodyElsesOut() {
        withstands(SimulatedAttack.FULL_POOL);
    }

    @Test
    void framesThatNeverEndKeepNobodyElsesOut() {
        withstands(SimulatedAttack.PARTIAL_FRAMES);
    }

    @Test
    void aThiefWithAReplacedKeyDoesNotSlowItsOwner() {
        withstands(SimulatedAttack.OLD_KEY);
    }

    @Test
    void theSuccessorOfAReplicaThatVotedInFutureViewsCounts() {
        withstands(SimulatedAttack.FUTURE_VOTES);
    }

    @Test
    void aLiarAndSeveralClientsTogetherSlowNobody() {
        withstands(SimulatedAttack.BATCH_FETCHES, SimulatedAttack.LEADER_ONLY_BUNDLES, SimulatedAttack.RESULT_FETCHES);
    }

    /** One replica, so that the test can afford the 600 MiB that overfill the pool of the largest heap. */
    @Test
    void aSmallResultOutlastsLargeOnesLaterInItsBatch() {
        SimulationSetup setup = new SimulationSetup().members(FaultModel.CRASH, 0);
        setup.measured = true;
        start(setup);
        SimulatedClient victim = cluster.newClient();
        commands(victim, 1);
        List<AttackerSession> sessions = Stream.generate(() -> new AttackerSession(cluster.context, "attacker"))
                .limit(10)
                .toList();
        cluster.await("the sessions are open", () -> sessions.stream().allMatch(AttackerSession::isIdle));

        replica(0).pause(100);
        CallOutcome small = victim.submit(CallSpec.COMMAND);
        cluster.run(10);
        List<CallSpec> large = Collections.nCopies(60, CallSpec.COMMAND.sized(0, ProtocolLimits.MIB));
        sessions.forEach(session -> session.submit(List.of(0), large));
        cluster.await("the small call ends", small::isDone);

        succeeds(small);
    }

    /** Recording each message would take most of the time, so it is done only with {@code -Dmessages}. */
    private void withstands(SimulatedAttack... attacks) {
        SimulatedWorld world = new SimulatedWorld(Long.getLong("seed", 1), Integer.getInteger("messages") != null);
        cluster = new Simulation(AttackRun.prepare(new SimulationSetup(), List.of(attacks)), world);
        new AttackRun(cluster, List.of(attacks)).run();
    }
}
