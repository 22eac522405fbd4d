package io.quorate.protocol.batch;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A batch without its bundles' bytes, which it lists by digest. Votes sign the header's digest. Each header names the
 * one before it and does not name a regency, so the log is one hash chain whichever leaders made it.
 */
public final class BatchHeader implements Encodable {
    private final Digest clusterId;
    private final long instance;
    private final Digest previous;
    private final int proposer;
    private final long timestampMillis;
    private final List<Digest> bundles;
    private final @Nullable View nextView;
    private final Digest digest;

    public BatchHeader(
            Digest clusterId,
            long instance,
            Digest previous,
            int proposer,
            long timestampMillis,
            List<Digest> bundles,
            @Nullable View nextView) {
        this.clusterId = clusterId;
        this.instance = instance;
        this.previous = previous;
        this.proposer = proposer;
        this.timestampMillis = timestampMillis;
        this.bundles = List.copyOf(bundles);
        this.nextView = nextView;
        this.digest = Digest.of(this);
    }

    public static BatchHeader decode(ByteReader reader) throws MalformedException {
        BatchHeader header = new BatchHeader(
                Digest.decode(reader),
                reader.getNatural(),
                Digest.decode(reader),
                reader.getInt(),
                reader.getNatural(),
                reader.getList(ProtocolLimits.BATCH_BUNDLES, Digest::decode),
                reader.getOptional(View::decode));
        ByteReader.require(
                new HashSet<>(header.bundles).size() == header.bundles.size(), "a batch lists a bundle twice");
        return header;
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.put(clusterId).putLong(instance).put(previous).putInt(proposer).putLong(timestampMillis);
        writer.putList(bundles).putOptional(nextView);
    }

    public Digest clusterId() {
        return clusterId;
    }

    public long instance() {
        return instance;
    }

    /** The digest of the batch before; zero for the first. */
    public Digest previous() {
        return previous;
    }

    public int proposer() {
        return proposer;
    }

    public long timestampMillis() {
        return timestampMillis;
    }

    public List<Digest> bundles() {
        return bundles;
    }

    /**
     * The view that starts after this batch, or null if the view does not change. It is given in full, so that the
     * header and its certificate prove the new view without the bundles.
     */
    public @Nullable View nextView() {
        return nextView;
    }

    public Digest digest() {
        return digest;
    }

    @Override
    public String toString() {
        return "batch " + digest + " for instance " + instance;
    }
}
