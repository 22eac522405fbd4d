package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;

/**
 * A replica's signed statement of how large its heap is. The agreed heap is worked out from the announcements that have
 * been ordered.
 *
 * @param replaces the instance that holds the replica's previous announcement, or 0. It stops anyone from having an
 *     old announcement ordered again.
 */
public record Announcement(SignedBytes signed, int replica, long replaces, long heapBytes) implements Bundle {
    static final int KIND = 4;

    public static Announcement of(Digest clusterId, Signer voteKey, int replica, long replaces, long heapBytes) {
        Encodable body =
                sink -> sink.putByte(KIND).putInt(replica).putLong(replaces).putLong(heapBytes);
        return new Announcement(SignedBytes.sign(body, clusterId, voteKey), replica, replaces, heapBytes);
    }

    static Announcement parse(SignedBytes signed, Source body) throws MalformedException {
        return new Announcement(signed, body.getInt(), body.getNatural(), body.getNatural());
    }
}
