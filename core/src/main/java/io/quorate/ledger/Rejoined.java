package io.quorate.ledger;

import io.quorate.chain.Rejoin;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import org.jspecify.annotations.Nullable;

/**
 * A replica's last REJOIN, and the limit on how often it may send another. Each REJOIN adds a view whose proof is kept
 * for ever, so a faulty replica could otherwise make every checkpoint grow without bound. A replica may send a burst of
 * 64, at least 5 s apart, and after that one every 10 minutes of agreed time.
 *
 * @param paidMillis the agreed time at which the whole burst is available again
 */
record Rejoined(int replica, Digest nonce, long agreedMillis, long paidMillis) implements Encodable {
    private static final long SHORTEST_INTERVAL_MILLIS = 5000;
    private static final long SUSTAINED_INTERVAL_MILLIS = 600_000;
    private static final int BURST = 64;

    static Rejoined after(@Nullable Rejoined last, Rejoin rejoin, long agreedMillis) {
        long fromMillis = last == null ? agreedMillis : Math.max(last.paidMillis, agreedMillis);
        return new Rejoined(rejoin.replica(), rejoin.nonce(), agreedMillis, fromMillis + SUSTAINED_INTERVAL_MILLIS);
    }

    boolean allowsAnother(long nowMillis) {
        return nowMillis - agreedMillis >= SHORTEST_INTERVAL_MILLIS
                && paidMillis - nowMillis < BURST * SUSTAINED_INTERVAL_MILLIS;
    }

    static Rejoined decode(Source source) throws MalformedException {
        return new Rejoined(source.getInt(), Digest.decode(source), source.getNatural(), source.getNatural());
    }

    @Override
    public void encode(Sink sink) {
        sink.putInt(replica).put(nonce).putLong(agreedMillis).putLong(paidMillis);
    }
}
