package io.quorate.execution;

import static java.util.Objects.requireNonNull;

import io.quorate.accounting.IdentityAccount;
import io.quorate.accounting.IdentityAccounts;
import io.quorate.chain.Requests;
import org.jspecify.annotations.Nullable;

/** Charges the execution time and the result bytes of each bundle to the account of the identity that sent it. */
final class ChargedCosts implements Costs {
    private final IdentityAccounts accounts;
    private @Nullable IdentityAccount running;

    ChargedCosts(IdentityAccounts accounts) {
        this.accounts = accounts;
    }

    @Override
    public void begin(String identity, Requests bundle) {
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
