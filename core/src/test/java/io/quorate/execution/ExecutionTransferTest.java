package io.quorate.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.accounting.ReplicaAccounts;
import io.quorate.execution.recovery.StateServer;
import io.quorate.execution.recovery.StateTransfer;
import io.quorate.execution.recovery.TransferProvider;
import io.quorate.execution.replies.ReplyRoutes;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.execution.state.StatelessService;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import java.io.IOException;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** When execution gives a state transfer up. */
class ExecutionTransferTest implements TransferProvider, StateTransfer, Execution.Listener {
    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final ReplicaHost host = cluster.host(1);
    private final Execution execution = new Execution(
            ReplicaAccounts.open(host),
            cluster.genesis.id(),
            new StatelessService(),
            new ReplyRoutes(),
            this,
            () -> false,
            this);
    private long offered;

    private void settle() throws IOException {
        while (execution.step()) {
            assertThat(execution.executed()).isLessThan(2);
        }
    }

    @Test
    void aTransferThatHoldsTheMachineEndsOnceTheLogHasAllThatItCouldBring() throws IOException {
        settle();
        execution.onStateNeeded(0);
        settle();
        host.storage().log().append(new LogRecord.Decided(cluster.decide(new Ledger(cluster.view, 0))));
        execution.onProgress(1, null);

        offered = 100;
        settle();
        assertThat(execution.isRecovering()).as("after one decision of many").isTrue();

        offered = 1;
        settle();
        assertThat(execution.isRecovering()).isFalse();
        assertThat(execution.executed()).isEqualTo(1);
    }

    @Override
    public StateTransfer begin(
            ReplicaHost unusedHost, VoteSignatures signatures, ReplicatedStateMachine machine, long beyond) {
        return this;
    }

    @Override
    public StateServer stateServer(ReplicaHost unusedHost, IntSupplier leader) {
        throw new AssertionError("Execution serves nobody");
    }

    @Override
    public void onMessage(int peer, TransferMessage message) {}

    @Override
    public boolean step() {
        return false;
    }

    @Override
    public boolean mayPass(long instance) {
        return offered > instance;
    }

    @Override
    public boolean holdsMachine() {
        return true;
    }

    @Override
    public Checkpoint result() {
        return null;
    }

    @Override
    public String progress() {
        return "";
    }

    @Override
    public void close() {}

    @Override
    public void onRestored(Ledger ledger) {}

    @Override
    public void onCheckpointed() {}

    @Override
    public void onBackupWritten(Checkpoint description, CheckpointStore.Draft draft) {}
}
