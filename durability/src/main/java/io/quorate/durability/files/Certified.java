package io.quorate.durability.files;

import io.quorate.chain.Certificate;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;

/**
 * The body of a lock record or a decision record: a certificate, and the position of the batch that it certifies.
 *
 * @param batchPosition where the log holds its batch
 */
record Certified(long batchPosition, Certificate certificate) implements Encodable {
    static Certified decode(Source source) throws MalformedException {
        return new Certified(source.getLong(), Certificate.decode(source));
    }

    @Override
    public void encode(Sink sink) {
        sink.putLong(batchPosition).put(certificate);
    }
}
