package io.quorate.protocol.vote;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import org.jspecify.annotations.Nullable;

/** A regency of a view, with the STOPs that installed it. Regency 0 has none. */
public record Regency(long view, @Nullable QuorumCertificate stops) implements Encodable {
    public long number() {
        return stops == null ? 0 : stops.regency();
    }

    public static Regency decode(ByteReader reader) throws MalformedException {
        return new Regency(reader.getNatural(), reader.getOptional(QuorumCertificate::decode));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putLong(view).putOptional(stops);
    }
}
