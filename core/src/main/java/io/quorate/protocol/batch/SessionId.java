package io.quorate.protocol.batch;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.protocol.limits.ProtocolLimits;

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
        return new SessionId(instance, batch.first() * ProtocolLimits.BATCH_BUNDLES + index);
    }

    /**
     * The number by which services know the session. It is positive, unique in its cluster, and unlikely to be near the
     * numbers of another cluster.
     */
    public long number(Digest clusterId) {
        return (clusterId.first() >>> 4)
                + instance * ProtocolLimits.BATCH_BUNDLES
                + Math.floorMod(tag, ProtocolLimits.BATCH_BUNDLES);
    }

    public static SessionId decode(ByteReader reader) throws MalformedException {
        return new SessionId(reader.getNatural(), reader.getLong());
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putLong(instance).putLong(tag);
    }
}
