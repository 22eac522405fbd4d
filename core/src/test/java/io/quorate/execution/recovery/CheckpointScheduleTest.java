package io.quorate.execution.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.host.ReplicaSettings.Checkpointing;
import io.quorate.ledger.Ledger;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.ClusterFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CheckpointScheduleTest {
    private static final Checkpointing AUTOMATIC = new Checkpointing(10_000_000, Checkpointing.AUTO, true);

    /** The ledger at the start, and after each of 50 requests that log a sixteenth of the shortest automatic period. */
    private static final List<Ledger> LEDGERS = ledgers();

    private static List<Ledger> ledgers() {
        ClusterFixture cluster = ClusterFixture.ofFour();
        Ledger ledger = new Ledger(cluster.view, 0);
        SessionId session = cluster.session(ledger, "ada");
        List<Ledger> ledgers = new ArrayList<>(List.of(ledger.copy()));
        for (int number = 0; number < 50; number++) {
            cluster.decide(ledger, cluster.requests(session, number, "x".repeat(4 * ProtocolLimits.MIB)));
            ledgers.add(ledger.copy());
        }
        return ledgers;
    }

    /** The requests after which replica 0 checkpoints. */
    private static List<Integer> checkpoints(Checkpointing settings, IntToLongFunction resultMebibytes) {
        CheckpointSchedule schedule = new CheckpointSchedule(settings, 0);
        schedule.begin(LEDGERS.get(0), 0);
        List<Integer> taken = new ArrayList<>();
        for (int request = 1; request < LEDGERS.size(); request++) {
            if (schedule.reachesPoint(LEDGERS.get(request))
                    && schedule.isWorthWriting(
                            LEDGERS.get(request), resultMebibytes.applyAsLong(request) * ProtocolLimits.MIB)) {
                taken.add(request);
                schedule.begin(LEDGERS.get(request), 0);
            }
        }
        return taken;
    }

    @Test
    void smallResultsPutNothingOff() {
        assertThat(checkpoints(AUTOMATIC, request -> 15)).containsExactly(16, 32, 48);
    }

    @Test
    void largeResultsAreWrittenOnlyOnceTheLogHasGrownByFourTimesAsMuch() {
        assertThat(checkpoints(AUTOMATIC, request -> 40)).containsExactly(48);
    }

    @Test
    void acknowledgingThemDoesNotMoveACheckpointOffTheReplicasOwnPoint() {
        assertThat(checkpoints(AUTOMATIC, request -> request < 20 ? 40 : 0)).containsExactly(32, 48);
    }

    @Test
    void aPeriodOfBytesThatWasSetIsKept() {
        assertThat(checkpoints(new Checkpointing(10_000_000, 64L * ProtocolLimits.MIB, true), request -> 400))
                .containsExactly(16, 32, 48);
    }

    @Test
    void aPeriodOfFewRequestsIsKept() {
        assertThat(checkpoints(new Checkpointing(2, Checkpointing.AUTO, true), request -> 400))
                .hasSizeGreaterThanOrEqualTo(25);
    }

    @Test
    void eachReplicaAllowsAnotherFewSnapshotsBetweenCheckpoints() {
        assertThat(IntStream.range(0, 4).map(replica -> snapshotsUntilDue(replica, 100)))
                .containsExactly(4, 5, 6, 7);
    }

    @Test
    void smallBackupsDoNotHaveLargeResultsWritten() {
        assertThat(snapshotsUntilDue(0, 16 * 1000)).isEqualTo(64);
    }

    private int snapshotsUntilDue(int replica, long resultBytes) {
        Ledger ledger = LEDGERS.get(0);
        CheckpointSchedule schedule = new CheckpointSchedule(AUTOMATIC, replica);
        schedule.onSnapshot(1000, resultBytes);
        schedule.begin(ledger, 0);
        int snapshots = 0;
        for (; snapshots < 100 && !schedule.hasTooManySnapshots(ledger); snapshots++) {
            schedule.onSnapshot(1000, resultBytes);
        }
        return snapshots;
    }
}
