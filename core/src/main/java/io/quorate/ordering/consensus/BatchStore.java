package io.quorate.ordering.consensus;

import io.quorate.crypto.Digest;
import io.quorate.message.PeerMessage.Propose;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.Bundle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds the batches that the open instance might decide. Votes name a batch only by its digest, and a proposal may leave
 * out large bundles, so consensus comes here for the bytes.
 */
public interface BatchStore {
    /**
     * Returns the batch with this digest if all of it is here. Otherwise returns null and arranges to fetch the rest.
     *
     * @param proposal a proposal of that batch, if one has arrived, which supplies the header and some of the bundles
     * @param holders the replicas that should have the batch
     * @param urgent whether to fetch at once, and not wait briefly for what is probably on its way
     */
    @Nullable
    Batch assemble(Digest digest, @Nullable Propose proposal, List<Integer> holders, boolean urgent);

    /** Keeps a batch until the instance or the regency ends, so that peers can fetch it. */
    void keep(Batch batch);

    /** Forgets every batch of the open instance. */
    void clear();

    /** The bundles to send to this peer inside the proposal of a batch. The others are named only by digest. */
    List<Bundle> inline(Batch batch, int peer);

    /** Whether {@link #inline} may give some peers more bundles than others. */
    boolean inlinesUnevenly();

    /** How many bytes of one sender's proposals for later instances may be held in memory. */
    long mostBytesAhead();
}
