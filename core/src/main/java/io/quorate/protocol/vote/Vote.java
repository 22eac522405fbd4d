package io.quorate.protocol.vote;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;

/** One replica's signature on a subject. In the crash model the signature is empty. */
public record Vote(int voter, byte[] signature) implements Encodable {
    public static Vote decode(ByteReader reader) throws MalformedException {
        return new Vote(reader.getInt(), reader.getBytes(255));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putInt(voter).putBytes(signature);
    }
}
