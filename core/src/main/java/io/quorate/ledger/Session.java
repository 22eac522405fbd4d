package io.quorate.ledger;

import io.quorate.chain.Limits;
import io.quorate.chain.Open;
import io.quorate.chain.Order;
import io.quorate.chain.SessionId;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureScheme;

/**
 * The replicated record of one client session. It holds the number of the session's next bundle, which is what makes
 * each request run at most once. A session that orders nothing for its timeout expires.
 */
public final class Session implements Encodable {
    private final SessionId id;
    private final String identity;
    private final byte[] key;
    private final long timeoutMillis;
    private final int maxReplyBytes;
    private long next;
    private long activeMillis;

    Session(SessionId id, String identity, byte[] key, long timeoutMillis, int maxReplyBytes) {
        this.id = id;
        this.identity = identity;
        this.key = key;
        this.timeoutMillis = timeoutMillis;
        this.maxReplyBytes = maxReplyBytes;
    }

    public SessionId id() {
        return id;
    }

    public String identity() {
        return identity;
    }

    public boolean isAdministrator() {
        return identity.equals(Order.ADMINISTRATOR);
    }

    /** The public key that verifies its bundles. */
    public byte[] key() {
        return key;
    }

    public int maxReplyBytes() {
        return maxReplyBytes;
    }

    /** The number of the first bundle that is not yet decided. */
    public long next() {
        return next;
    }

    public Digest claim() {
        return Open.claim(identity, key);
    }

    long activeMillis() {
        return activeMillis;
    }

    /** The last agreed time at which it has not expired. */
    long lastMillis() {
        return activeMillis + timeoutMillis;
    }

    boolean hasExpired(long agreedMillis) {
        return agreedMillis > lastMillis();
    }

    Session at(long nextNumber, long agreedMillis) {
        next = nextNumber;
        activeMillis = agreedMillis;
        return this;
    }

    Session copy() {
        return new Session(id, identity, key, timeoutMillis, maxReplyBytes).at(next, activeMillis);
    }

    static Session decode(Source source) throws MalformedException {
        return new Session(
                        SessionId.decode(source),
                        source.getString(Limits.NAME_BYTES),
                        source.getRaw(SignatureScheme.KEY_BYTES),
                        source.getNatural(),
                        source.getCount(Limits.REQUEST_BYTES))
                .at(source.getNatural(), source.getNatural());
    }

    @Override
    public void encode(Sink sink) {
        sink.put(id).putString(identity).putRaw(key).putLong(timeoutMillis).putInt(maxReplyBytes);
        sink.putLong(next).putLong(activeMillis);
    }
}
