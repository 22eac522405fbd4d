package io.quorate.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Service;
import io.quorate.accounting.ReplicaAccounts;
import io.quorate.execution.recovery.StateServer;
import io.quorate.execution.recovery.StateTransfer;
import io.quorate.execution.recovery.TransferProvider;
import io.quorate.execution.replies.ReplyRoutes;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/** The surroundings in which a test steps the execution of replica 1 of four, with no ordering beside it. */
abstract class ExecutionTestBase implements TransferProvider, Execution.Listener {
    /** A transfer that holds the machine and never brings a state, though peers offer one at some instance. */
    record EndlessTransfer(LongSupplier offered) implements StateTransfer {
        @Override
        public void onMessage(int peer, TransferMessage message) {}

        @Override
        public boolean step() {
            return false;
        }

        @Override
        public boolean mayPass(long instance) {
            return offered.getAsLong() > instance;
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
    }

    final ClusterFixture cluster = ClusterFixture.ofFour();
    final ReplicaHost host = cluster.host(1);

    /** Each one uses the same storage, so a second one is a restart. */
    Execution newExecution(Service service, BooleanSupplier stopping) {
        return new Execution(
                ReplicaAccounts.open(host), cluster.genesis.id(), service, new ReplyRoutes(), this, stopping, this);
    }

    /** Steps until there is no more work, and checks that execution never passes the decided instance. */
    static void settle(Execution execution, long decided) throws IOException {
        while (execution.step()) {
            assertThat(execution.executed()).isLessThanOrEqualTo(decided);
        }
    }

    @Override
    public StateTransfer begin(
            ReplicaHost unusedHost, VoteSignatures signatures, ReplicatedStateMachine machine, long beyond) {
        throw new AssertionError("The log has everything");
    }

    @Override
    public StateServer stateServer(ReplicaHost unusedHost, IntSupplier leader) {
        throw new AssertionError("Execution serves nobody");
    }

    @Override
    public void onRestored(Ledger restored) {}

    @Override
    public void onCheckpointed() {}

    @Override
    public void onBackupWritten(Checkpoint description, CheckpointStore.Draft draft) {}
}
