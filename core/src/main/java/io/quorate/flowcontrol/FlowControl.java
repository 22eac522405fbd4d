package io.quorate.flowcontrol;

import io.quorate.crypto.Digest;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The flow control of one replica or client: its pools of frame bytes and of connections, and the parties that draw on
 * them. Peers and clients have separate pools, so that no client can take the space that a vote needs. A visitor is the
 * other end of an incoming introduction connection. Thread-safe.
 */
public final class FlowControl {
    /**
     * An identity may open as many connections in one burst as the replica allows clients, as it does after a restart.
     * After that it may open 100 a second.
     */
    private static final long CLIENT_HANDSHAKE_MILLIS = 10;

    /** A correct peer dials each of its two connections at most ten times a second, and only while they break. */
    private static final long PEER_HANDSHAKE_MILLIS = 50;

    private static final int PEER_HANDSHAKE_BURST = 32;

    record Pools(
            FairSharePool arriving,
            FairSharePool leaving,
            FairSharePool clients,
            FairSharePool visitors,
            long reserveBytes) {}

    private record Credential(String identity, Digest key) {}

    private final FlowLimits limits;
    private final Pools ofClients;
    private final Pools ofPeers;

    /** Entries are never removed. The map is still bounded, because only the administrator can certify new keys. */
    private final Map<Credential, RemoteParty> identities = new ConcurrentHashMap<>();

    public FlowControl(FlowLimits limits) {
        this.limits = limits;
        FairSharePool clients = FairSharePool.evicting(limits.clients());
        FairSharePool visitors = FairSharePool.evicting(limits.visitors());
        ofClients = new Pools(
                FairSharePool.evicting(limits.clientBytes()),
                FairSharePool.evicting(limits.clientBytes()),
                clients,
                visitors,
                limits.reserveBytes());
        ofPeers = new Pools(
                FairSharePool.evicting(limits.peerBytes()),
                // This pool drops frames and never evicts. Broadcasts make correct peers the largest holders, and a
                // follower that lost its connection to the leader would ask for a new leader at once.
                FairSharePool.refusing(limits.peerBytes(), limits.peerQueueBytes()),
                clients,
                visitors,
                limits.reserveBytes());
    }

    public FlowLimits limits() {
        return limits;
    }

    /**
     * Returns the party for a client, which is always the same for the same name and key. The key is included so that
     * somebody with the stolen old key of a reissued identity cannot get its rightful holder paused or evicted.
     */
    public RemoteParty client(String identity, Digest key) {
        return identities.computeIfAbsent(
                new Credential(identity, key),
                unused -> new RemoteParty(ofClients, new BurstRateLimit(CLIENT_HANDSHAKE_MILLIS, limits.clients())));
    }

    /** Makes a party for a replica. The caller keeps it for as long as it has a link with that replica's key. */
    public RemoteParty newPeer() {
        return new RemoteParty(ofPeers, new BurstRateLimit(PEER_HANDSHAKE_MILLIS, PEER_HANDSHAKE_BURST));
    }

    /**
     * Sizes the send queues for this many peers. The third of them that may be faulty can then fill their queues, and
     * still leave a whole queue's space for the others. Until this is called, the queues are sized for three peers.
     */
    public void expectPeers(int peers) {
        int queues = peers / 3 + 1;
        long oneFrameBytes = limits.frameBytes() + ConnectionBufferAccount.OVERHEAD_BYTES + limits.reserveBytes();
        long queueBytes = Math.min(limits.peerQueueBytes(), Math.max(oneFrameBytes, limits.peerBytes() / queues));
        ofPeers.leaving().setLimits(Math.max(limits.peerBytes(), queues * queueBytes), queueBytes);
    }

    /** Limits the numbers of connections, to no more than {@link #limits} allows, and evicts any excess. */
    public void limitConnections(int clients, int visitors) {
        ofClients.clients().resize(Math.min(clients, limits.clients()));
        ofClients.visitors().resize(Math.min(visitors, limits.visitors()));
    }

    /** The open connections of clients and visitors. */
    public int connections() {
        return (int) (ofClients.clients().used() + ofClients.visitors().used());
    }

    /** The bytes that all four pools of frames hold. */
    public long heldBytes() {
        return ofClients.arriving().used()
                + ofClients.leaving().used()
                + ofPeers.arriving().used()
                + ofPeers.leaving().used();
    }
}
