package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;

/**
 * Names a session by its place in the log.
 *
 * @param instance where it was opened, which lets a replica that is behind tell "not yet" from "no longer"
 * @param tag from that batch's digest and the place within it
 */
public record SessionId(long instance, long tag) implements Encodable {
    /** The session that the bundle at this index of a batch opens. */
    public static SessionId of(long instance, Digest batch, int index) {
        return new SessionId(instance, batch.first() * Limits.BATCH_BUNDLES + index);
    }

    /** What services know it by: positive, unique in its cluster, and far from the numbers of any other cluster. */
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
