package io.quorate.durability.files.log;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.protocol.vote.QuorumCertificate;

/**
 * The body of a lock record or a decision record: a certificate, and the position of the batch that it certifies.
 *
 * @param batchPosition where the log holds its batch
 */
record CertifiedBatchPosition(long batchPosition, QuorumCertificate certificate) implements Encodable {
    static CertifiedBatchPosition decode(ByteReader reader) throws MalformedException {
        return new CertifiedBatchPosition(reader.getLong(), QuorumCertificate.decode(reader));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putLong(batchPosition).put(certificate);
    }
}
