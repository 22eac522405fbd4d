package io.quorate.storage;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.ViewProof;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Describes a stored state. The state's bytes, and so their digest, are the same on every replica. Certificates may
 * have different signers on different replicas, so they are kept here and not in those bytes.
 *
 * @param digest the SHA-256 of the state's bytes
 * @param decision the certificate of the instance at which the state stands; null at instance 0
 * @param views the proofs of all views up to that instance
 */
public record Checkpoint(
        Digest digest, long bytes, @Nullable QuorumCertificate decision, List<ViewProof> views) implements Encodable {
    public long instance() {
        return decision == null ? 0 : decision.instance();
    }

    public static Checkpoint decode(ByteReader reader) throws MalformedException {
        return new Checkpoint(
                Digest.decode(reader),
                reader.getNatural(),
                reader.getOptional(QuorumCertificate::decode),
                reader.getList(1 << 20, ViewProof::decode));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.put(digest).putLong(bytes).putOptional(decision).putList(views);
    }
}
