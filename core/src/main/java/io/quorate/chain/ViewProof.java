package io.quorate.chain;

import static java.util.Objects.requireNonNull;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.membership.View;

/**
 * Proves a view to anyone who knows the view before it. It consists of the header of the earlier view's last batch,
 * which spells out the new view, and that batch's ACCEPT certificate.
 */
public record ViewProof(BatchHeader header, Certificate certificate) implements Encodable {
    public View view() {
        return requireNonNull(header.nextView());
    }

    public static ViewProof decode(Source source) throws MalformedException {
        BatchHeader header = BatchHeader.decode(source);
        Source.require(header.nextView() != null, "a view's proof names no view");
        return new ViewProof(header, Certificate.decode(source));
    }

    @Override
    public void encode(Sink sink) {
        sink.put(header).put(certificate);
    }
}
