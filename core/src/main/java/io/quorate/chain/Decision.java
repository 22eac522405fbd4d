package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;

/** A batch with its ACCEPT certificate. */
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
