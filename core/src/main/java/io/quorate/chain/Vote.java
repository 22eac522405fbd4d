package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;

/** One replica's signature on a subject. In the crash model the signature is empty. */
public record Vote(int voter, byte[] signature) implements Encodable {
    public static Vote decode(Source source) throws MalformedException {
        return new Vote(source.getInt(), source.getBytes(255));
    }

    @Override
    public void encode(Sink sink) {
        sink.putInt(voter).putBytes(signature);
    }
}
