package io.quorate.execution;

import io.quorate.crypto.Digest;
import io.quorate.ledger.Ledger;

/** The batch that steps belong to. */
public record Moment(long instance, Digest batch, long agreedMillis, int serviceVersion) {
    static Moment of(Ledger ledger) {
        return new Moment(
                ledger.instance(),
                ledger.head(),
                ledger.agreedMillis(),
                ledger.view().serviceVersion());
    }
}
