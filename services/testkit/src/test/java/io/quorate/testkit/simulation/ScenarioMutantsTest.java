package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.testkit.simulation.mutants.JvmRun;
import io.quorate.testkit.simulation.mutants.Mutant;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Plants bugs in rules that random seeds seldom reach, and sees that the scenario of each rule then fails. */
@Tag("acceptance")
class ScenarioMutantsTest {
    private static final int CAUGHT = 3;

    record Planted(Mutant mutant, Class<?> scenarios, String scenario) {
        @Override
        public String toString() {
            return mutant.name();
        }
    }

    static List<Planted> planted() {
        Mutant endlessTurns =
                new Mutant("turns-never-end", "accounting/FairQueue", "clock.monotonicMillis() >= endMillis", "false");
        return List.of(
                new Planted(
                        new Mutant(
                                "sync-reports-unchecked",
                                "ordering/leaderchange/LeaderChange",
                                "voters.add(report.vote().voter()) && isValid(report)",
                                "voters.add(report.vote().voter())"),
                        LiesScenariosTest.class,
                        "aSyncOfTheReportsOfAnOldRegencyIsRejected"),
                new Planted(
                        new Mutant(
                                "old-keys-return",
                                "ledger/ViewTransition",
                                "!ledger.views().bringsKeyBack(change.amendment().applyTo(view))",
                                "true"),
                        MembershipScenariosTest.class,
                        "theKeysOfAReplicaThatHasLeftNeverComeBack"),
                new Planted(
                        new Mutant(
                                "silent-caller-served",
                                "execution/service/StepRunner",
                                "isSilent.test(command.origin)",
                                "false"),
                        TimerScenariosTest.class,
                        "aCallerThatHasGoneSilentIsGivenNothingAndIsToldSo"),
                new Planted(
                        new Mutant(
                                "idle-cluster-counts-no-silence",
                                "execution/state/ReplicatedStateMachine",
                                "Math.min(earliest, silence.nextTickMillis())",
                                "earliest"),
                        TimerScenariosTest.class,
                        "aCallerThatHasGoneSilentIsGivenNothingAndIsToldSo"),
                new Planted(
                        new Mutant(
                                "waiting-caller-unheard",
                                "client/ClientSession",
                                "Math.min(pauseMillis, SessionSilenceClock.KEEP_ALIVE_MILLIS)",
                                "pauseMillis"),
                        TimerScenariosTest.class,
                        "aCallerThatOnlyWaitsIsNotSilent"),
                new Planted(
                        new Mutant(
                                "outage-counts-as-silence",
                                "ledger/SessionSilenceClock",
                                "session.activeMillis() < thirdLastMillis",
                                "session.activeMillis() < lastMillis - 2 * PERIOD_MILLIS"),
                        TimerScenariosTest.class,
                        "anOutageOfAnyLengthMakesNoCallerSilent"),
                new Planted(
                        new Mutant(
                                "backups-pile-up-in-the-log",
                                "execution/Execution",
                                "checkpointer.onSnapshot(effects.snapshotBytes());",
                                ""),
                        OperationsScenariosTest.class,
                        "aQuietClusterThatIsOftenBackedUpCheckpointsSoThatARestartReplaysFewBackups"),
                new Planted(
                        new Mutant(
                                "backups-hold-results",
                                "execution/state/LibraryState",
                                "write(out, false)",
                                "write(out, true)"),
                        OperationsScenariosTest.class,
                        "aBackupHoldsNoResultThatAClientHasLeftUnacknowledged"),
                new Planted(
                        new Mutant(
                                "backups-written-on-replay",
                                "execution/Execution",
                                "firstRun && !replay.isUnderWay()",
                                "true"),
                        OperationsScenariosTest.class,
                        "aRestartDoesNotWriteTheBackupsThatItReplays"),
                new Planted(endlessTurns, SlowCallsScenariosTest.class, "slowReadsHoldUpNoOtherIdentity"),
                new Planted(endlessTurns, SlowCallsScenariosTest.class, "slowDirectCallsHoldUpNoOtherIdentity"),
                new Planted(
                        new Mutant(
                                "reads-never-end",
                                "execution/replies/ClientResponder",
                                "host.now() >= endMillis",
                                "false"),
                        SlowCallsScenariosTest.class,
                        "aReadOfManySlowQuestionsIsGivenUpAfterASecond"),
                new Planted(
                        new Mutant(
                                "waiting-call-delays-revocation",
                                "execution/replies/DirectCallDispatcher",
                                "allMatch(call -> call.instance <= machine.ledger().instance())",
                                "allMatch(call -> call.begun)"),
                        SlowCallsScenariosTest.class,
                        "callsThatWaitForTheirShareDoNotPutOffARevocation"),
                new Planted(
                        new Mutant(
                                "date-never-returns",
                                "ordering/proposals/BatchDateRules",
                                "aheadMillis > 3 * host.settings().clockToleranceMillis()",
                                "false"),
                        ClockScenariosTest.class,
                        "theyAlsoDoAfterEveryReplicaHasRestartedFromACheckpoint"),
                new Planted(
                        new Mutant(
                                "date-may-swing",
                                "ordering/proposals/BatchDateRules",
                                "lastMillis - wallMillis <= 2 * toleranceMillis",
                                "false"),
                        ClockScenariosTest.class,
                        "aLeaderCannotMakeTimeRaceByMovingTheDateBackAndForth"),
                new Planted(
                        new Mutant(
                                "date-may-stand-still",
                                "ordering/proposals/BatchDateRules",
                                "? 4 * toleranceMillis",
                                "? Long.MAX_VALUE"),
                        ClockScenariosTest.class,
                        "aLeaderCannotHoldTimeStillInTheFuture"),
                new Planted(
                        new Mutant(
                                "first-heap-optional",
                                "ordering/proposals/ProposalRules",
                                "ledger.agreedHeapAfter(batch.bundles()) == null",
                                "false"),
                        HeapScenariosTest.class,
                        "aFirstBatchWithoutAnnouncementsGetsNoVote"),
                new Planted(
                        new Mutant(
                                "announcement-may-be-forged",
                                "ordering/proposals/ProposalRules",
                                "? announcements.isSigned(announcement, ledger)",
                                "? true"),
                        HeapScenariosTest.class,
                        "aFirstBatchWithForgedAnnouncementsGetsNoVote"),
                new Planted(
                        new Mutant(
                                "announcement-censored",
                                "ordering/proposals/HeapAnnouncements",
                                "one.sinceMillis < oldestMillis",
                                "false"),
                        HeapScenariosTest.class,
                        "aLeaderThatCensorsAnnouncementsIsReplaced"),
                new Planted(
                        new Mutant(
                                "request-ignores-heap",
                                "ordering/pending/BundleAuthenticator",
                                "new RequestSizeLimit(most, ledger.agreedHeap()).bytes()",
                                "most"),
                        HeapScenariosTest.class,
                        "aRequestThatTheHeapFallsBelowIsNotOrderedAndItsClientGoesOn"),
                new Planted(
                        new Mutant(
                                "smallest-heap-believed", "ledger/AnnouncedHeaps", "sizes[quorum.liars()]", "sizes[0]"),
                        HeapScenariosTest.class,
                        "theFirstRequestBringsTheSecondSmallestHeapAndTheSmallestReplicaWarns"));
    }

    @ParameterizedTest
    @MethodSource("planted")
    void itsScenarioCatches(Planted bug, @TempDir Path classes) throws Exception {
        bug.mutant().compile(Path.of("..", ".."), classes);
        JvmRun run = JvmRun.withMutant(
                classes,
                List.of("-XX:TieredStopAtLevel=1"),
                ScenarioMutantsTest.class,
                List.of(bug.scenarios().getName(), bug.scenario()));
        assertThat(run.exitCode()).as(run.output()).isEqualTo(CAUGHT);
    }

    /** Runs one scenario, and tells by its exit code whether a check failed. */
    public static void main(String[] arguments) throws ReflectiveOperationException {
        Class<?> scenarios = Class.forName(arguments[0]);
        try {
            scenarios
                    .getDeclaredMethod(arguments[1])
                    .invoke(scenarios.getDeclaredConstructor().newInstance());
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof AssertionError) {
                System.exit(CAUGHT);
            }
            throw e;
        }
    }
}
