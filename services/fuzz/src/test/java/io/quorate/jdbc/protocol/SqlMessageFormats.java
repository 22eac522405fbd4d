package io.quorate.jdbc.protocol;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.quorate.fuzz.Format;
import java.util.function.UnaryOperator;

/** What the JDBC driver and the SQL service send each other. */
public final class SqlMessageFormats {
    private SqlMessageFormats() {}

    public static Format request() {
        return new Format(
                "SQL request",
                input -> settles(input, bytes -> Request.decode(bytes).encode()),
                Samples.requests().stream().map(Request::encode).toList());
    }

    public static Format reply() {
        return new Format(
                "SQL reply",
                input -> settles(
                        input, bytes -> withRowsRead(Reply.decode(bytes)).encode()),
                Samples.replies().stream().map(Reply::encode).toList());
    }

    private static Reply withRowsRead(Reply reply) {
        if (reply instanceof Reply.Answer answer && answer.outcome() instanceof Outcome.Rows rows) {
            rows.first().rows(rows.columns().size());
        }
        return reply;
    }

    /** A decoder takes some spellings that no encoder writes, such as a negative zero, so one round trip may differ. */
    private static boolean settles(byte[] input, UnaryOperator<byte[]> roundTrip) {
        byte[] once;
        try {
            once = roundTrip.apply(input);
        } catch (MalformedException refused) {
            return false;
        }
        assertArrayEquals(once, roundTrip.apply(once), "the second round trip");
        return true;
    }
}
