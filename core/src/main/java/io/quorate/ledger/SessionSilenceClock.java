package io.quorate.ledger;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;

/**
 * Tells which sessions have gone silent, so that a service does not hand a lock or an item to a parked caller that has
 * died.
 *
 * <p>The clock ticks with the first batch that comes at least 3 s after its last tick. A session is silent if it has
 * ordered nothing since the third tick from the last. In a running cluster that takes 6 to 9 s. An outage of any length
 * counts as only one tick, so clients have time to reconnect after it.
 */
public record SessionSilenceClock(long thirdLastMillis, long secondLastMillis, long lastMillis) implements Encodable {
    /** Before the first tick nobody is silent. */
    static final SessionSilenceClock UNSTARTED = new SessionSilenceClock(0, 0, 0);

    /**
     * How often a client that waits for a parked command sends a bundle. It is less than the time between two ticks.
     */
    public static final long KEEP_ALIVE_MILLIS = 2000;

    private static final long PERIOD_MILLIS = 3000;

    public long nextTickMillis() {
        return lastMillis + PERIOD_MILLIS;
    }

    public boolean isSilent(LedgerSession session) {
        return session.activeMillis() < thirdLastMillis;
    }

    /** The clock after a batch at this agreed time. */
    SessionSilenceClock after(long agreedMillis) {
        return agreedMillis < nextTickMillis()
                ? this
                : new SessionSilenceClock(secondLastMillis, lastMillis, agreedMillis);
    }

    static SessionSilenceClock decode(ByteReader reader) throws MalformedException {
        return new SessionSilenceClock(reader.getNatural(), reader.getNatural(), reader.getNatural());
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putLong(thirdLastMillis).putLong(secondLastMillis).putLong(lastMillis);
    }
}
