package io.quorate.testkit.simulation;

import io.quorate.FaultModel;
import io.quorate.chain.Limits;
import io.quorate.testkit.simulation.world.World;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * In each scenario three correct clients keep calling while faulty parties attack. They must keep 70% of their
 * throughput and all of their results, no bundle of theirs may wait five seconds, and correct leaders must stay.
 */
class AttackScenariosTest extends Scenarios {
    @Test
    void aCensorIsReplaced() {
        withstands(Attack.CENSORING_LEADER);
    }

    @Test
    void aCensorThatMakesFollowersSeemBehindIsReplaced() {
        withstands(Attack.STALLED_TIMERS);
    }

    @Test
    void manySessionsThatSendOnlyToTheLeaderSlowNobody() {
        withstands(Attack.LEADER_ONLY_BUNDLES);
    }

    @Test
    void manySessionsThatSendToFewReplicasSlowNobody() {
        withstands(Attack.SCATTERED_BUNDLES);
    }

    @Test
    void aFollowerThatKeepsFetchingLargeBatchesSlowsNobody() {
        withstands(Attack.BATCH_FETCHES);
    }

    @Test
    void aFollowerThatKeepsMissingLargeProposalsSlowsNobody() {
        withstands(Attack.REPEATED_POSITIONS);
    }

    @Test
    void connectionsThatKeepAskingForLargeResultsSlowNobody() {
        withstands(Attack.RESULT_FETCHES);
    }

    @Test
    void costlyReadsGetOnlyTheirShare() {
        withstands(Attack.COSTLY_READS);
    }

    @Test
    void checkpointsOfUnacknowledgedResultsSlowNobody() {
        withstands(Attack.CHECKPOINTS);
    }

    @Test
    void auditsOfUnacknowledgedResultsSlowNobody() {
        withstands(Attack.AUDITS);
    }

    @Test
    void slowCommandsGetOnlyTheirShare() {
        withstands(Attack.SLOW_COMMANDS);
    }

    @Test
    void largeResultsPushOutNobodyElses() {
        withstands(Attack.LARGE_RESULTS);
    }

    @Test
    void bundlesThatFillThePoolKeepNobodyElsesOut() {
        withstands(Attack.FULL_POOL);
    }

    @Test
    void framesThatNeverEndKeepNobodyElsesOut() {
        withstands(Attack.PARTIAL_FRAMES);
    }

    @Test
    void aThiefWithAReplacedKeyDoesNotSlowItsOwner() {
        withstands(Attack.OLD_KEY);
    }

    @Test
    void theSuccessorOfAReplicaThatVotedInFutureViewsCounts() {
        withstands(Attack.FUTURE_VOTES);
    }

    @Test
    void aLiarAndSeveralClientsTogetherSlowNobody() {
        withstands(Attack.BATCH_FETCHES, Attack.LEADER_ONLY_BUNDLES, Attack.RESULT_FETCHES);
    }

    /** One replica, so that the test can afford the 600 MiB that overfill the pool of the largest heap. */
    @Test
    void aSmallResultOutlastsLargeOnesLaterInItsBatch() {
        Setup setup = new Setup().members(FaultModel.CRASH, 0);
        setup.measured = true;
        start(setup);
        SimulatedClient victim = cluster.newClient();
        commands(victim, 1);
        List<FaultySession> sessions = Stream.generate(() -> new FaultySession(cluster.stage, "attacker"))
                .limit(10)
                .toList();
        cluster.await("the sessions are open", () -> sessions.stream().allMatch(FaultySession::isIdle));

        replica(0).pause(100);
        Attempt small = victim.submit(Job.COMMAND);
        cluster.run(10);
        List<Job> large = Collections.nCopies(60, Job.COMMAND.sized(0, Limits.MIB));
        sessions.forEach(session -> session.submit(List.of(0), large));
        cluster.await("the small call ends", small::isDone);

        succeeds(small);
    }

    /** Recording each message would take most of the time, so it is done only with {@code -Dmessages}. */
    private void withstands(Attack... attacks) {
        World world = new World(Long.getLong("seed", 1), Integer.getInteger("messages") != null);
        cluster = new Simulation(AttackRun.prepare(new Setup(), List.of(attacks)), world);
        new AttackRun(cluster, List.of(attacks)).run();
    }
}
