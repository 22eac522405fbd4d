package io.quorate.protocol.batch;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;

/**
 * The signed unit that a batch is made of: a session's requests, the opening of a session, a replica's REJOIN or heap
 * announcement, or a reconfiguration. A bundle keeps the exact bytes that were signed, so any replica can pass it on
 * and any other can verify it.
 */
public sealed interface Bundle extends Encodable
        permits RequestBundle, OpenSessionBundle, RejoinBundle, ReconfigurationBundle, HeapAnnouncement {
    SignedBundleBody signed();

    default Digest digest() {
        return signed().digest();
    }

    default int size() {
        return signed().size();
    }

    @Override
    default void encode(ByteWriter writer) {
        signed().encode(writer);
    }

    static Bundle decode(ByteReader reader) throws MalformedException {
        return parse(SignedBundleBody.decode(reader, null));
    }

    /**
     * Decodes without hashing. It is only for bytes whose digest was checked before, and which a checksum has protected
     * since.
     */
    static Bundle decodeKnown(ByteReader reader, Digest digest) throws MalformedException {
        return parse(SignedBundleBody.decode(reader, digest));
    }

    private static Bundle parse(SignedBundleBody signed) throws MalformedException {
        return ByteReader.<Bundle>whole(signed.body(), body -> switch (body.getByte()) {
            case RequestBundle.KIND -> RequestBundle.parse(signed, body);
            case OpenSessionBundle.KIND -> OpenSessionBundle.parse(signed, body);
            case RejoinBundle.KIND -> RejoinBundle.parse(signed, body);
            case ReconfigurationBundle.KIND -> ReconfigurationBundle.parse(signed, body);
            case HeapAnnouncement.KIND -> HeapAnnouncement.parse(signed, body);
            default -> throw new MalformedException("a bundle's kind is unknown");
        });
    }
}
