package io.quorate.flowcontrol;

import io.quorate.host.ReplicaSettings;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.ProtocolLimits;

/**
 * The sizes of one replica's or client's flow-control pools. Each pool of bytes exists twice, once for arriving frames
 * and once for leaving ones.
 *
 * @param frameBytes the largest frame
 * @param clientBytes the pool for the frames of all clients and introductions
 * @param peerBytes the pool for the frames of all replicas
 * @param peerQueueBytes the part of {@code peerBytes} that may wait to be sent to any one replica
 * @param reserveBytes the part of each pool and queue for sending that large frames must leave free for small ones
 * @param clients the most connections of clients
 * @param visitors the most incoming introduction connections
 */
public record FlowLimits(
        int frameBytes,
        long clientBytes,
        long peerBytes,
        long peerQueueBytes,
        long reserveBytes,
        int clients,
        int visitors) {
    private static final int MOST_CLIENTS = 8192;
    private static final int MOST_VISITORS = 512;

    /** One client is allowed for this much heap. Even an idle connection holds TLS buffers, which no pool counts. */
    private static final int HEAP_BYTES_PER_CLIENT = 128 * 1024;

    /** An upper bound on the bytes that a frame adds to a single request or result. */
    private static final int HEADERS_BYTES = 64 * 1024;

    private static final long MOST_PEER_BYTES = 1024L * ProtocolLimits.MIB;
    private static final long MOST_RESERVE_BYTES = 8L * ProtocolLimits.MIB;

    /** How far a queue to a replica may grow beyond one largest frame. */
    private static final long BURST_BYTES = 64L * ProtocolLimits.MIB;

    public static FlowLimits ofReplica(ReplicaSettings settings) {
        return ofReplica(settings.heap(), settings.maxRequestBytes());
    }

    /**
     * Derives a replica's limits from its heap. Frames are in direct memory, of which the JVM by default allows as much
     * as of heap. The four pools take at most five sixths of that, which leaves space for the log's buffer and for the
     * copy of a largest frame that TLS makes.
     *
     * <p>However, every pool can hold at least one largest frame. If the heap allows, it holds three largest requests,
     * so that two parties cannot keep a third's request out by each holding slightly less than its size.
     */
    public static FlowLimits ofReplica(HeapShares heap, int maxRequestBytes) {
        int frameBytes = ProtocolLimits.frameBytes(maxRequestBytes);
        long reserveBytes = Math.min(heap.heapBytes() / 128, MOST_RESERVE_BYTES);
        long leastBytes = frameBytes + ConnectionBufferAccount.OVERHEAD_BYTES + reserveBytes;
        long threeRequestsBytes = 3L * (maxRequestBytes + HEADERS_BYTES) + reserveBytes;
        long leastPoolBytes = Math.max(leastBytes, Math.min(threeRequestsBytes, heap.heapBytes() / 24 * 5));
        long peerBytes = Math.max(leastPoolBytes, Math.min(heap.heapBytes() / 5, MOST_PEER_BYTES));
        int clients = (int) Math.max(64, Math.min(heap.heapBytes() / HEAP_BYTES_PER_CLIENT, MOST_CLIENTS));
        return new FlowLimits(
                frameBytes,
                Math.max(leastPoolBytes, heap.clientFrameBytes()),
                peerBytes,
                // With at most half of the pool, one slow replica leaves room for the others.
                Math.max(leastBytes, Math.min(peerBytes / 2, leastBytes + BURST_BYTES)),
                reserveBytes,
                clients,
                Math.min(clients / 4, MOST_VISITORS));
    }

    /** The most handshakes that may be under way at once. Each holds as much memory as an idle connection. */
    public int handshakes() {
        return Math.max(16, clients / 4);
    }

    /** A client's limits. It connects only to the few replicas of its view, so limiting each one's queue is enough. */
    public static FlowLimits ofClient(int maxRequestBytes) {
        int frameBytes = ProtocolLimits.frameBytes(maxRequestBytes);
        long queueBytes = frameBytes + BURST_BYTES + MOST_RESERVE_BYTES;
        return new FlowLimits(frameBytes, 0, Long.MAX_VALUE / 2, queueBytes, MOST_RESERVE_BYTES, 0, 0);
    }
}
