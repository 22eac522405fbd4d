package io.quorate.execution.service;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;

/**
 * The session that a command came from, with what is needed to answer it later.
 *
 * @param number the number by which the service knows the session
 */
public record CallerSession(long number, SessionId id, String identity, int maxReplyBytes) implements Encodable {
    static CallerSession decode(ByteReader reader) throws MalformedException {
        return new CallerSession(
                reader.getLong(),
                SessionId.decode(reader),
                reader.getString(ProtocolLimits.NAME_BYTES),
                reader.getCount(ProtocolLimits.REQUEST_BYTES));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putLong(number).put(id).putString(identity).putInt(maxReplyBytes);
    }
}
