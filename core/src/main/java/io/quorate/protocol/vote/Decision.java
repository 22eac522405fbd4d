package io.quorate.protocol.vote;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.protocol.batch.Batch;

/** A decided batch, with the ACCEPT certificate that proves the decision to any replica. */
public record Decision(Batch batch, QuorumCertificate certificate) implements Encodable {
    public long instance() {
        return batch.instance();
    }

    public static Decision decode(ByteReader reader) throws MalformedException {
        return new Decision(Batch.decode(reader), QuorumCertificate.decode(reader));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.put(batch).put(certificate);
    }
}
