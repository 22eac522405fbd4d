package io.quorate.ledger;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.protocol.batch.RejoinBundle;
import org.jspecify.annotations.Nullable;

/**
 * A replica's last REJOIN, and the limit on how often it may send another. Each REJOIN adds a view whose proof is kept
 * for ever, so a faulty replica could otherwise make every checkpoint grow without bound. A replica may send a burst of
 * 64, at least 5 s apart, and after that one every 10 minutes of agreed time.
 *
 * @param paidMillis the agreed time at which the whole burst is available again
 */
record RejoinRateLimit(int replica, Digest nonce, long agreedMillis, long paidMillis) implements Encodable {
    private static final long SHORTEST_INTERVAL_MILLIS = 5000;
    private static final long SUSTAINED_INTERVAL_MILLIS = 600_000;
    private static final int BURST = 64;

    static RejoinRateLimit after(@Nullable RejoinRateLimit last, RejoinBundle rejoin, long agreedMillis) {
        long fromMillis = last == null ? agreedMillis : Math.max(last.paidMillis, agreedMillis);
        return new RejoinRateLimit(
                rejoin.replica(), rejoin.nonce(), agreedMillis, fromMillis + SUSTAINED_INTERVAL_MILLIS);
    }

    boolean allowsAnother(long nowMillis) {
        return nowMillis - agreedMillis >= SHORTEST_INTERVAL_MILLIS
                && paidMillis - nowMillis < BURST * SUSTAINED_INTERVAL_MILLIS;
    }

    static RejoinRateLimit decode(ByteReader reader) throws MalformedException {
        return new RejoinRateLimit(reader.getInt(), Digest.decode(reader), reader.getNatural(), reader.getNatural());
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putInt(replica).put(nonce).putLong(agreedMillis).putLong(paidMillis);
    }
}
