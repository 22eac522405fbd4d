package io.quorate.protocol.batch;

import io.quorate.codec.ByteReader;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;

/**
 * A replica's signed request to end the current view, so that it can vote in the next. A replica that has lost its
 * votes sends one so that its earlier signatures no longer count. A learner sends one to become a voting member.
 *
 * <p>A new replica does both, in that order. If it became a member before its log recorded that the loss was cleared, a
 * restart at that moment would leave a member that cannot vote.
 *
 * @param nonce identifies the replica's current run
 * @param promotes whether it asks for a learner to become a member
 */
public record RejoinBundle(SignedBundleBody signed, int replica, long view, Digest nonce, boolean promotes)
        implements Bundle {
    static final int KIND = 2;

    public static RejoinBundle of(Digest clusterId, Signer voteKey, int replica, long view, Digest nonce) {
        return sign(clusterId, voteKey, replica, view, nonce, false);
    }

    public static RejoinBundle promoting(Digest clusterId, Signer voteKey, int learner, long view) {
        return sign(clusterId, voteKey, learner, view, Digest.ZERO, true);
    }

    private static RejoinBundle sign(
            Digest clusterId, Signer voteKey, int replica, long view, Digest nonce, boolean promotes) {
        Encodable body = writer ->
                writer.putByte(KIND).putInt(replica).putLong(view).put(nonce).putBoolean(promotes);
        return new RejoinBundle(SignedBundleBody.sign(body, clusterId, voteKey), replica, view, nonce, promotes);
    }

    static RejoinBundle parse(SignedBundleBody signed, ByteReader body) throws MalformedException {
        return new RejoinBundle(signed, body.getInt(), body.getNatural(), Digest.decode(body), body.getBoolean());
    }
}
