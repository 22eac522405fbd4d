package io.quorate.protocol.batch;

import io.quorate.codec.ByteReader;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.protocol.limits.ProtocolLimits;

/**
 * A client's request to open a session. It binds a fresh signing key, which will sign the session's bundles, to an
 * identity. It is itself signed with the key of that identity's certificate.
 *
 * <p>The session's timeout and reply limit are part of it, and so of the log, so that no result depends on one
 * replica's settings.
 */
public record OpenSessionBundle(
        SignedBundleBody signed, String identity, byte[] certificate, byte[] key, long timeoutMillis, int maxReplyBytes)
        implements Bundle {
    static final int KIND = 1;

    public static OpenSessionBundle of(
            Digest clusterId, String identity, Signer identityKey, byte[] key, long timeoutMillis, int maxReplyBytes) {
        byte[] certificate = identityKey.publicPart();
        Encodable body = writer -> writer.putByte(KIND)
                .putString(identity)
                .putBytes(certificate)
                .putRaw(key)
                .putLong(timeoutMillis)
                .putInt(maxReplyBytes);
        SignedBundleBody signed = SignedBundleBody.sign(body, clusterId, identityKey);
        return new OpenSessionBundle(signed, identity, certificate, key, timeoutMillis, maxReplyBytes);
    }

    static OpenSessionBundle parse(SignedBundleBody signed, ByteReader body) throws MalformedException {
        OpenSessionBundle open = new OpenSessionBundle(
                signed,
                body.getString(ProtocolLimits.NAME_BYTES),
                body.getBytes(8192),
                body.getRaw(SignatureScheme.KEY_BYTES),
                body.getNatural(),
                body.getCount(ProtocolLimits.REQUEST_BYTES));
        ByteReader.require(
                open.timeoutMillis >= ProtocolLimits.SHORTEST_SESSION_MILLIS
                        && open.timeoutMillis <= ProtocolLimits.LONGEST_SESSION_MILLIS,
                "a session's timeout is out of range");
        return open;
    }

    /**
     * The digest of the identity and the session's key. Two OPENs with the same claim open only one session, so a
     * client may safely ask twice.
     */
    public Digest claim() {
        return claim(identity, key);
    }

    public static Digest claim(String identity, byte[] key) {
        return Digest.of(writer -> writer.putString(identity).putRaw(key));
    }
}
