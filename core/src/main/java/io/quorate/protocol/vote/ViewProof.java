package io.quorate.protocol.vote;

import static java.util.Objects.requireNonNull;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.membership.View;
import io.quorate.protocol.batch.BatchHeader;

/**
 * Proves a view to anyone who knows the view before it. It consists of the header of the earlier view's last batch,
 * which spells out the new view, and that batch's ACCEPT certificate.
 */
public record ViewProof(BatchHeader header, QuorumCertificate certificate) implements Encodable {
    public View view() {
        return requireNonNull(header.nextView());
    }

    public static ViewProof decode(ByteReader reader) throws MalformedException {
        BatchHeader header = BatchHeader.decode(reader);
        ByteReader.require(header.nextView() != null, "a view's proof names no view");
        return new ViewProof(header, QuorumCertificate.decode(reader));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.put(header).put(certificate);
    }
}
