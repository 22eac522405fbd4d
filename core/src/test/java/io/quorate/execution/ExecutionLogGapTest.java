package io.quorate.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.execution.recovery.StateTransfer;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.execution.state.StatelessService;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.message.TransferMessage.Decisions;
import io.quorate.message.TransferMessage.FetchDecisions;
import io.quorate.message.TransferMessage.Reader;
import io.quorate.protocol.vote.ClusterFixture.Sent;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.VoteSignatures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How execution gets past a decision that is missing in the middle of its log: here the second of three. */
class ExecutionLogGapTest extends ExecutionTestBase {
    private final List<Decision> decisions = new ArrayList<>();
    private final List<Long> transfersBeyond = new ArrayList<>();
    private Execution execution;

    @BeforeEach
    void runIntoTheGap() throws IOException {
        Ledger ledger = new Ledger(cluster.view, 0);
        for (int i = 0; i < 3; i++) {
            decisions.add(cluster.decide(ledger));
        }
        host.storage().log().append(new LogRecord.Decided(decisions.get(0)));
        host.storage().log().append(new LogRecord.Decided(decisions.get(2)));
        start();
        assertThat(execution.executed()).isEqualTo(1);
    }

    @Test
    void theMissingDecisionComesFromAPeerAndTheNextStartDoesNotNeedIt() throws IOException {
        assertThat(lastFetch().message()).isEqualTo(new FetchDecisions(Reader.EXECUTION, 2, 3));

        answer(decisions.subList(1, 3));

        assertThat(execution.executed()).isEqualTo(3);
        assertThat(cluster.events).containsOnlyOnce(CountedEvent.FILLED_GAP);
        assertThat(transfersBeyond).isEmpty();

        cluster.sent.clear();
        start();
        assertThat(execution.executed()).isEqualTo(3);
        assertThat(cluster.sent(FetchDecisions.class)).isEmpty();
    }

    @Test
    void aDecisionWithoutItsCertificateIsNotExecutedAndAnotherPeerIsAsked() throws IOException {
        int liar = lastFetch().to();
        Decision forged =
                new Decision(decisions.get(1).batch(), decisions.get(0).certificate());

        answer(List.of(forged, decisions.get(2)));

        assertThat(execution.executed()).isEqualTo(1);
        assertThat(cluster.events).doesNotContain(CountedEvent.FILLED_GAP);
        assertThat(cluster.blamed).containsExactly(liar);
        assertThat(lastFetch().to()).isNotEqualTo(liar);

        answer(decisions.subList(1, 3));
        assertThat(execution.executed()).isEqualTo(3);
    }

    @Test
    void aStateTransferBeginsOnceEveryPeerHasBeenAskedInVain() throws IOException {
        List<Integer> asked = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            assertThat(transfersBeyond).isEmpty();
            asked.add(lastFetch().to());
            answer(List.of());
        }

        assertThat(asked).containsExactlyInAnyOrder(0, 2, 3);
        assertThat(transfersBeyond).containsExactly(1L);
    }

    private void start() throws IOException {
        execution = newExecution(new StatelessService(), () -> false);
        execution.onProgress(3, null);
        settle(execution, 3);
    }

    private Sent lastFetch() {
        return cluster.sent.stream()
                .filter(sent -> sent.message() instanceof FetchDecisions)
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    private void answer(List<Decision> page) throws IOException {
        execution.onPeerMessage(lastFetch().to(), new Decisions(Reader.EXECUTION, 2, page));
        settle(execution, 3);
    }

    @Override
    public StateTransfer begin(
            ReplicaHost unusedHost, VoteSignatures signatures, ReplicatedStateMachine machine, long beyond) {
        transfersBeyond.add(beyond);
        return new EndlessTransfer(() -> 3);
    }
}
