package io.quorate.storage;

import io.quorate.chain.Certificate;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import org.jspecify.annotations.Nullable;

/** A regency of a view, with the STOPs that installed it. Regency 0 has none. */
public record Regency(long view, @Nullable Certificate stops) implements Encodable {
    public long number() {
        return stops == null ? 0 : stops.regency();
    }

    public static Regency decode(Source source) throws MalformedException {
        return new Regency(source.getNatural(), source.getOptional(Certificate::decode));
    }

    @Override
    public void encode(Sink sink) {
        sink.putLong(view).putOptional(stops);
    }
}
