package io.quorate.durability.transfer;

import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaHost;
import io.quorate.message.TransferMessage.Chunk;
import io.quorate.message.TransferMessage.FetchChunk;
import io.quorate.message.TransferMessage.Offer;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.storage.CheckpointStore;
import java.io.Closeable;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Downloads one checkpoint into a draft on the disk, and hashes it on the way. If its sender fails, it can continue
 * with any peer that offers the same digest. It accepts only chunks that it has requested, so a faulty sender cannot
 * fill the heap.
 */
final class CheckpointDownload implements Closeable {

    private static final long REPEAT_MILLIS = 1000;

    /** A sender that delivers too little in an interval of this length is reported as too slow. */
    private static final long INTERVAL_MILLIS = 3000;

    private static final long LEAST_BYTES_PER_SECOND = ProtocolLimits.MIB;

    private final ReplicaHost host;
    private final Offer offer;
    private final CheckpointStore.Draft draft;
    private final MessageDigest hash = Digest.sha256();
    private final Map<Long, byte[]> ahead = new HashMap<>();
    private ChunkWindow window;
    private int sender;
    private int leniency;
    private long received;
    private long requested;
    private long progressMillis;
    private long intervalMillis;
    private long intervalBytes;
    private @Nullable String fault;

    CheckpointDownload(ReplicaHost host, Offer offer) throws IOException {
        this.host = host;
        this.offer = offer;
        this.window = new ChunkWindow(host.settings().heap(), host.now(), 0);
        this.draft = host.storage().checkpoints().create();
    }

    boolean isOf(Offer other) {
        return offer.digest().equals(other.digest()) && offer.bytes() == other.bytes();
    }

    /**
     * Continues with this peer. Each earlier failure of the peer doubles its time, so a slow link succeeds in the end.
     */
    void from(int peer, int strikes) {
        sender = peer;
        leniency = Math.min(strikes, 8);
        fault = null;
        ahead.clear();
        window = new ChunkWindow(host.settings().heap(), host.now(), received);
        requested = received;
        progressMillis = host.now();
        intervalMillis = host.now();
        intervalBytes = received;
    }

    long received() {
        return received;
    }

    boolean isComplete() {
        return received == offer.bytes();
    }

    /** Whether the bytes have the offered digest. Call it only once, after the download is complete. */
    boolean matchesOffer() {
        return Digest.finish(hash).equals(offer.digest());
    }

    CheckpointStore.Draft draft() {
        return draft;
    }

    void onChunk(int peer, Chunk chunk) throws IOException {
        long offset = chunk.offset();
        if (peer != sender
                || !chunk.checkpoint().equals(offer.digest())
                || offset < received
                || offset >= requested
                || offset % Chunk.BYTES != 0) {
            return;
        }
        if (chunk.bytes().length != Math.min(Chunk.BYTES, offer.bytes() - offset)) {
            fault = "it does not hold what it offered";
            return;
        }
        ahead.put(offset, chunk.bytes());
        for (byte[] next = ahead.remove(received); next != null; next = ahead.remove(received)) {
            draft.out().write(next);
            hash.update(next);
            received += next.length;
            window.onReceived(host.now(), received);
            progressMillis = host.now();
        }
    }

    /** Requests more chunks. It returns the reason to drop the sender, or null if there is none. */
    @Nullable
    String advance() {
        long now = host.now();
        if (now - intervalMillis >= INTERVAL_MILLIS << leniency) {
            long rate = Math.min(
                    LEAST_BYTES_PER_SECOND, host.settings().transferring().bytesPerSecond() / 4);
            if (received - intervalBytes < Math.max(1, rate * INTERVAL_MILLIS / 1000)) {
                fault = "it is silent or too slow";
            }
            intervalMillis = now;
            intervalBytes = received;
        }
        if (now - progressMillis >= REPEAT_MILLIS) {
            progressMillis = now;
            window = new ChunkWindow(host.settings().heap(), now, received);
            requested = received;
        }
        while (fault == null && requested < offer.bytes() && requested - received < window.bytes()) {
            host.network().send(sender, new FetchChunk(offer.digest(), requested));
            requested += Chunk.BYTES;
        }
        return fault;
    }

    @Override
    public void close() throws IOException {
        draft.close();
    }
}
