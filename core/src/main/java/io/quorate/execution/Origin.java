package io.quorate.execution;

import io.quorate.chain.Limits;
import io.quorate.chain.SessionId;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;

/**
 * The session that a command came from, with what is needed to answer it later.
 *
 * @param number the number by which the service knows the session
 */
public record Origin(long number, SessionId id, String identity, int maxReplyBytes) implements Encodable {
    static Origin decode(Source source) throws MalformedException {
        return new Origin(
                source.getLong(),
                SessionId.decode(source),
                source.getString(Limits.NAME_BYTES),
                source.getCount(Limits.REQUEST_BYTES));
    }

    @Override
    public void encode(Sink sink) {
        sink.putLong(number).put(id).putString(identity).putInt(maxReplyBytes);
    }
}
