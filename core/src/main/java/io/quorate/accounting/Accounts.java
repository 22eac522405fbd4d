package io.quorate.accounting;

import io.quorate.host.Host;

/**
 * A replica's accounts.
 *
 * @param host the replica's host, whose network and rejections are charged to these accounts
 */
public record Accounts(Host host, PeerAccounts peers, IdentityAccounts identities) {
    /** Opens empty accounts. The replica must use their host in place of this one. */
    public static Accounts open(Host host) {
        PeerAccounts peers = new PeerAccounts(host);
        IdentityAccounts identities = new IdentityAccounts(host);
        return new Accounts(
                host.withAccounts(new MeteredNetwork(host, peers, identities), peers::onRejected), peers, identities);
    }
}
