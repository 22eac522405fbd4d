package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;

/** A replica that lost its votes asks to end this view, which voids them. The nonce is of its present run. */
public record Rejoin(SignedBytes signed, int replica, long view, Digest nonce) implements Bundle {
    static final int KIND = 2;

    public static Rejoin of(Digest clusterId, Signer voteKey, int replica, long view, Digest nonce) {
        Encodable body =
                sink -> sink.putByte(KIND).putInt(replica).putLong(view).put(nonce);
        return new Rejoin(SignedBytes.sign(body, clusterId, voteKey), replica, view, nonce);
    }

    static Rejoin parse(SignedBytes signed, Source body) throws MalformedException {
        return new Rejoin(signed, body.getInt(), body.getNatural(), Digest.decode(body));
    }
}
