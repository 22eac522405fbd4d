package io.quorate.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.execution.recovery.StateTransfer;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.execution.state.StatelessService;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.VoteSignatures;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** When execution gives a state transfer up. */
class ExecutionTransferTest extends ExecutionTestBase {
    private final Execution execution = newExecution(new StatelessService(), () -> false);
    private long offered;

    @Test
    void aTransferThatHoldsTheMachineEndsOnceTheLogHasAllThatItCouldBring() throws IOException {
        settle(execution, 1);
        execution.onStateNeeded(0);
        settle(execution, 1);
        host.storage().log().append(new LogRecord.Decided(cluster.decide(new Ledger(cluster.view, 0))));
        execution.onProgress(1, null);

        offered = 100;
        settle(execution, 1);
        assertThat(execution.isRecovering()).as("after one decision of many").isTrue();

        offered = 1;
        settle(execution, 1);
        assertThat(execution.isRecovering()).isFalse();
        assertThat(execution.executed()).isEqualTo(1);
    }

    @Override
    public StateTransfer begin(
            ReplicaHost unusedHost, VoteSignatures signatures, ReplicatedStateMachine machine, long beyond) {
        return new EndlessTransfer(() -> offered);
    }
}
