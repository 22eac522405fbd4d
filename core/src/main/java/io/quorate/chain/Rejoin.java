package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;

/**
 * A replica asks to end this view. One that lost its votes has them voided so, and a learner that has lost none gains
 * its vote. A newcomer does the one and then the other: were it to count before its log said that it has lost
 * nothing, a mere restart would make it a faulty member.
 *
 * @param nonce of its present run
 */
public record Rejoin(SignedBytes signed, int replica, long view, Digest nonce, boolean promotes) implements Bundle {
    static final int KIND = 2;

    public static Rejoin of(Digest clusterId, Signer voteKey, int replica, long view, Digest nonce) {
        return sign(clusterId, voteKey, replica, view, nonce, false);
    }

    public static Rejoin promoting(Digest clusterId, Signer voteKey, int learner, long view) {
        return sign(clusterId, voteKey, learner, view, Digest.ZERO, true);
    }

    private static Rejoin sign(
            Digest clusterId, Signer voteKey, int replica, long view, Digest nonce, boolean promotes) {
        Encodable body = sink ->
                sink.putByte(KIND).putInt(replica).putLong(view).put(nonce).putBoolean(promotes);
        return new Rejoin(SignedBytes.sign(body, clusterId, voteKey), replica, view, nonce, promotes);
    }

    static Rejoin parse(SignedBytes signed, Source body) throws MalformedException {
        return new Rejoin(signed, body.getInt(), body.getNatural(), Digest.decode(body), body.getBoolean());
    }
}
