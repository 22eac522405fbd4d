package io.quorate.accounting;

import io.quorate.host.ReplicaHost;

/**
 * A replica's accounts of its peers and of its clients' identities.
 *
 * @param host a host that charges these accounts for what it sends, and for the invalid messages that it receives
 */
public record ReplicaAccounts(ReplicaHost host, PeerAccounts peers, IdentityAccounts identities) {
    /** Opens empty accounts. From then on the replica must use their {@link #host}, or its work goes uncharged. */
    public static ReplicaAccounts open(ReplicaHost host) {
        PeerAccounts peers = new PeerAccounts(host);
        IdentityAccounts identities = new IdentityAccounts(host);
        return new ReplicaAccounts(
                host.withAccounts(new MeteredNetwork(host, peers, identities), peers::onRejected), peers, identities);
    }
}
