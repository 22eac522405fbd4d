package io.quorate.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.accounting.Accounts;
import io.quorate.chain.Fixture;
import io.quorate.chain.Notary;
import io.quorate.host.Host;
import io.quorate.ledger.Ledger;
import io.quorate.message.TransferMessage;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.Checkpoints;
import io.quorate.storage.LogRecord;
import java.io.IOException;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** When execution gives a state transfer up. */
class ExecutionTest implements TransferProvider, Transfer, Execution.Listener {
    private final Fixture cluster = Fixture.ofFour();
    private final Host host = cluster.host(1);
    private final Execution execution = new Execution(
            Accounts.open(host), cluster.genesis.id(), new StatelessService(), new Routes(), this, () -> false, this);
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
    public Transfer begin(Host unusedHost, Notary notary, Machine machine, long beyond) {
        return this;
    }

    @Override
    public Seeder seeder(Host unusedHost, IntSupplier leader) {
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
    public void onBackupWritten(Checkpoint description, Checkpoints.Draft draft) {}
}
