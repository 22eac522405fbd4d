package io.quorate.flow;

import io.quorate.crypto.Digest;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The pools of one replica or client. Peers and clients draw on separate ones, so that no client can take the room of a
 * vote. Thread-safe.
 */
public final class Flow {
    /** An identity may fill every place for clients at once, as after a restart, and then connect 100 times a second. */
    private static final long CLIENT_HANDSHAKE_MILLIS = 10;

    /** A correct peer dials each of its two connections at most ten times a second, and only while they break. */
    private static final long PEER_HANDSHAKE_MILLIS = 50;

    private static final int PEER_HANDSHAKE_BURST = 32;

    record Pools(FairPool arriving, FairPool leaving, FairPool clients, FairPool visitors, long reserveBytes) {}

    private record Credential(String identity, Digest key) {}

    private final FlowLimits limits;
    private final Pools ofClients;
    private final Pools ofPeers;

    /** Only the cluster's authority certifies keys, so their number is in an administrator's hands. */
    private final Map<Credential, Party> identities = new ConcurrentHashMap<>();

    public Flow(FlowLimits limits) {
        this.limits = limits;
        FairPool clients = FairPool.evicting(limits.clients());
        FairPool visitors = FairPool.evicting(limits.visitors());
        ofClients = new Pools(
                FairPool.evicting(limits.clientBytes()),
                FairPool.evicting(limits.clientBytes()),
                clients,
                visitors,
                limits.reserveBytes());
        ofPeers = new Pools(
                FairPool.evicting(limits.peerBytes()),
                // A broadcast makes correct peers the largest holders, and a follower that loses its link with
                // the leader complains at once. So a frame for a peer is dropped, and never costs a connection.
                FairPool.refusing(limits.peerBytes(), limits.peerQueueBytes()),
                clients,
                visitors,
                limits.reserveBytes());
    }

    public FlowLimits limits() {
        return limits;
    }

    /**
     * The same party for the same name and key, every time. The key counts so that a thief who holds the old key of a
     * reissued identity cannot have the rightful holder paused or evicted.
     */
    public Party client(String identity, Digest key) {
        return identities.computeIfAbsent(
                new Credential(identity, key),
                unused -> new Party(ofClients, new RateLimit(CLIENT_HANDSHAKE_MILLIS, limits.clients())));
    }

    /** The party for a replica's key. The caller keeps it for as long as that key is linked, and no longer. */
    public Party newPeer() {
        return new Party(ofPeers, new RateLimit(PEER_HANDSHAKE_MILLIS, PEER_HANDSHAKE_BURST));
    }

    /**
     * Sizes the queues to this many peers, so that the third of them that may be faulty can fill theirs and still leave
     * a whole queue's room to the others. Until it is called, they are sized for three.
     */
    public void expectPeers(int peers) {
        int queues = peers / 3 + 1;
        long oneFrameBytes = limits.frameBytes() + Buffers.OVERHEAD_BYTES + limits.reserveBytes();
        long queueBytes = Math.min(limits.peerQueueBytes(), Math.max(oneFrameBytes, limits.peerBytes() / queues));
        ofPeers.leaving().setLimits(Math.max(limits.peerBytes(), queues * queueBytes), queueBytes);
    }

    /** Allows this many connections, but no more than the limits do, and evicts those that are too many. */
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
