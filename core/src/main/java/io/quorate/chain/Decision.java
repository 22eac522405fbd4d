package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;

/** A decided batch, with the ACCEPT certificate that proves the decision to any replica. */
public record Decision(Batch batch, Certificate certificate) implements Encodable {
    public long instance() {
        return batch.instance();
    }

    public static Decision decode(Source source) throws MalformedException {
        return new Decision(Batch.decode(source), Certificate.decode(source));
    }

    @Override
    public void encode(Sink sink) {
        sink.put(batch).put(certificate);
    }
}
