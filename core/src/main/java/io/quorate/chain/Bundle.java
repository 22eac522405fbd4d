package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;

/**
 * The signed unit that a batch is made of: a session's requests, the opening of a session, a replica's REJOIN or heap
 * announcement, or a reconfiguration. A bundle keeps the exact bytes that were signed, so any replica can pass it on
 * and any other can verify it.
 */
public sealed interface Bundle extends Encodable permits Requests, Open, Rejoin, Change, Announcement {
    SignedBytes signed();

    default Digest digest() {
        return signed().digest();
    }

    default int size() {
        return signed().size();
    }

    @Override
    default void encode(Sink sink) {
        signed().encode(sink);
    }

    static Bundle decode(Source source) throws MalformedException {
        return parse(SignedBytes.decode(source, null));
    }

    /**
     * Decodes without hashing. It is only for bytes whose digest was checked before, and which a checksum has protected
     * since.
     */
    static Bundle decodeKnown(Source source, Digest digest) throws MalformedException {
        return parse(SignedBytes.decode(source, digest));
    }

    private static Bundle parse(SignedBytes signed) throws MalformedException {
        return Source.<Bundle>whole(signed.body(), body -> switch (body.getByte()) {
            case Requests.KIND -> Requests.parse(signed, body);
            case Open.KIND -> Open.parse(signed, body);
            case Rejoin.KIND -> Rejoin.parse(signed, body);
            case Change.KIND -> Change.parse(signed, body);
            case Announcement.KIND -> Announcement.parse(signed, body);
            default -> throw new MalformedException("a bundle's kind is unknown");
        });
    }
}
