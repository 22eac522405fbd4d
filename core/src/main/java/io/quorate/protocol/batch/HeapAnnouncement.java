package io.quorate.protocol.batch;

import io.quorate.codec.ByteReader;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;

/**
 * A replica's signed statement of how large its heap is. The agreed heap is worked out from the announcements that have
 * been ordered.
 *
 * @param replaces the instance that holds the replica's previous announcement, or 0. It stops anyone from having an
 *     old announcement ordered again.
 */
public record HeapAnnouncement(SignedBundleBody signed, int replica, long replaces, long heapBytes) implements Bundle {
    static final int KIND = 4;

    public static HeapAnnouncement of(Digest clusterId, Signer voteKey, int replica, long replaces, long heapBytes) {
        Encodable body =
                writer -> writer.putByte(KIND).putInt(replica).putLong(replaces).putLong(heapBytes);
        return new HeapAnnouncement(SignedBundleBody.sign(body, clusterId, voteKey), replica, replaces, heapBytes);
    }

    static HeapAnnouncement parse(SignedBundleBody signed, ByteReader body) throws MalformedException {
        return new HeapAnnouncement(signed, body.getInt(), body.getNatural(), body.getNatural());
    }
}
