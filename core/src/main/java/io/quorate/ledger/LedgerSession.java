package io.quorate.ledger;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureScheme;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;

/**
 * The replicated record of one client session. It holds the number of the session's next bundle, which is what makes
 * each request run at most once. A session that orders nothing for its timeout expires.
 */
public final class LedgerSession implements Encodable {
    private final SessionId id;
    private final String identity;
    private final byte[] key;
    private final long timeoutMillis;
    private final int maxReplyBytes;
    private long next;
    private long activeMillis;

    LedgerSession(SessionId id, String identity, byte[] key, long timeoutMillis, int maxReplyBytes) {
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
        return identity.equals(IdentityKeyUpdate.ADMINISTRATOR);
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
        return OpenSessionBundle.claim(identity, key);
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

    LedgerSession at(long nextNumber, long agreedMillis) {
        next = nextNumber;
        activeMillis = agreedMillis;
        return this;
    }

    LedgerSession copy() {
        return new LedgerSession(id, identity, key, timeoutMillis, maxReplyBytes).at(next, activeMillis);
    }

    static LedgerSession decode(ByteReader reader) throws MalformedException {
        return new LedgerSession(
                        SessionId.decode(reader),
                        reader.getString(ProtocolLimits.NAME_BYTES),
                        reader.getRaw(SignatureScheme.KEY_BYTES),
                        reader.getNatural(),
                        reader.getCount(ProtocolLimits.REQUEST_BYTES))
                .at(reader.getNatural(), reader.getNatural());
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.put(id).putString(identity).putRaw(key).putLong(timeoutMillis).putInt(maxReplyBytes);
        writer.putLong(next).putLong(activeMillis);
    }
}
