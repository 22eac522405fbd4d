package io.quorate.accounting;

import io.quorate.host.Host;

/**
 * A replica's accounts of its peers and of its clients' identities.
 *
 * @param host a host that charges these accounts for what it sends, and for the invalid messages that it receives
 */
public record Accounts(Host host, PeerAccounts peers, IdentityAccounts identities) {
    /** Opens empty accounts. From then on the replica must use their {@link #host}, or its work goes uncharged. */
    public static Accounts open(Host host) {
        PeerAccounts peers = new PeerAccounts(host);
        IdentityAccounts identities = new IdentityAccounts(host);
        return new Accounts(
                host.withAccounts(new MeteredNetwork(host, peers, identities), peers::onRejected), peers, identities);
    }
}
