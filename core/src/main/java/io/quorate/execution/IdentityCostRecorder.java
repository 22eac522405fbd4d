package io.quorate.execution;

import static java.util.Objects.requireNonNull;

import io.quorate.accounting.IdentityAccount;
import io.quorate.accounting.IdentityAccounts;
import io.quorate.execution.state.CostListener;
import io.quorate.protocol.batch.RequestBundle;
import org.jspecify.annotations.Nullable;

/** Charges the execution time and the result bytes of each bundle to the account of the identity that sent it. */
public final class IdentityCostRecorder implements CostListener {
    private final IdentityAccounts accounts;
    private @Nullable IdentityAccount running;

    public IdentityCostRecorder(IdentityAccounts accounts) {
        this.accounts = accounts;
    }

    @Override
    public void begin(String identity, RequestBundle bundle) {
        running = accounts.of(identity);
        running.beginWork(bundle.count(), bundle.size());
    }

    @Override
    public void onSnapshotRefused() {
        requireNonNull(running).onOrderedInVain();
    }

    @Override
    public void end(long resultBytes) {
        requireNonNull(running).endWork(resultBytes);
    }
}
