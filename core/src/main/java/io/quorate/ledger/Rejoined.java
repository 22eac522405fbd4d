package io.quorate.ledger;

import io.quorate.chain.Rejoin;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import org.jspecify.annotations.Nullable;

/**
 * A replica's last REJOIN. Each adds a view that everyone keeps for ever, so their rate is limited by agreed time.
 *
 * @param paidMillis when all of this replica's REJOINs so far will have been paid for, at the sustained rate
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
