package io.quorate.jdbc.protocol;

import io.quorate.codec.MalformedException;

/**
 * Says that a whole request, reply or page is malformed, and which of them it was. It is unchecked because these are
 * decoded inside futures and iterators. The service answers with its message; the driver blames the replica that sent
 * the bytes.
 */
public final class SqlProtocolException extends IllegalArgumentException {
    /** @param subject what the bytes should have been, as in "a request for the SQL service" */
    public SqlProtocolException(String subject, MalformedException cause) {
        super("This is not " + subject + ": " + cause.getMessage() + ".", cause);
    }
}
