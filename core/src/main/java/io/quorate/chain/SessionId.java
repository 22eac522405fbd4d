package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;

/**
 * Identifies a session by the place of its OPEN in the log. No client chooses its id, so a bundle of an old session
 * never fits a new one.
 *
 * @param instance where the session was opened. A replica that is behind uses it to tell a session that is not open
 *     yet from one that has ended.
 * @param tag made from that batch's digest and the OPEN's index in the batch
 */
public record SessionId(long instance, long tag) implements Encodable {
    /** The session that the bundle at this index of a batch opens. */
    public static SessionId of(long instance, Digest batch, int index) {
        return new SessionId(instance, batch.first() * Limits.BATCH_BUNDLES + index);
    }

    /**
     * The number by which services know the session. It is positive, unique in its cluster, and unlikely to be near the
     * numbers of another cluster.
     */
    public long number(Digest clusterId) {
        return (clusterId.first() >>> 4) + instance * Limits.BATCH_BUNDLES + Math.floorMod(tag, Limits.BATCH_BUNDLES);
    }

    public static SessionId decode(Source source) throws MalformedException {
        return new SessionId(source.getNatural(), source.getLong());
    }

    @Override
    public void encode(Sink sink) {
        sink.putLong(instance).putLong(tag);
    }
}
