package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;

/**
 * Names a session by its place in the log.
 *
 * @param instance where it was opened, which lets a replica that is behind tell "not yet" from "no longer"
 * @param tag from that batch's digest and the place within it
 */
public record SessionId(long instance, long tag) implements Encodable {
    public static SessionId decode(Source source) throws MalformedException {
        return new SessionId(source.getNatural(), source.getLong());
    }

    @Override
    public void encode(Sink sink) {
        sink.putLong(instance).putLong(tag);
    }
}
