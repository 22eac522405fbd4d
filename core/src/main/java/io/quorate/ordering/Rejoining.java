package io.quorate.ordering;

import io.quorate.chain.Rejoin;
import io.quorate.crypto.Digest;
import io.quorate.host.Host;
import io.quorate.ledger.Ledger;
import io.quorate.message.PeerMessage.Forward;

/** Wins back the vote of a replica that has lost track of what it signed. */
final class Rejoining {
    private static final long REPEAT_MILLIS = 500;

    private final Host host;
    private final Digest clusterId;

    /** Fresh in each run: a REJOIN of an earlier run may have been decided before the loss. */
    private final Digest nonce;

    private long sendMillis = Long.MIN_VALUE;

    Rejoining(Host host, Digest clusterId) {
        this.host = host;
        this.clusterId = clusterId;
        this.nonce = Digest.nonce(host.random());
    }

    boolean isDone(Ledger ledger) {
        return ledger.hasRejoined(host.self(), nonce);
    }

    void ask(Ledger ledger) {
        if (host.now() >= sendMillis && ledger.mayRejoin(host.self())) {
            sendMillis = host.now() + REPEAT_MILLIS;
            Rejoin rejoin = Rejoin.of(
                    clusterId, host.keys().voteKey(), host.self(), ledger.view().number(), nonce);
            host.network().broadcast(new Forward(rejoin));
        }
    }
}
