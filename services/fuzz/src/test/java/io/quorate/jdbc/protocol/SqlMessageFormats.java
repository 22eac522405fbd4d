package io.quorate.jdbc.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import io.quorate.codec.ByteWriter;
import io.quorate.fuzz.FuzzedFormat;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What the JDBC driver and the SQL service send each other. */
public final class SqlMessageFormats {
    private SqlMessageFormats() {}

    public static FuzzedFormat request() {
        return new FuzzedFormat(
                "SQL request",
                input -> settles(input, bytes -> SqlRequest.decode(bytes).encode()),
                SqlSampleMessages.requests().stream().map(SqlRequest::encode).toList());
    }

    /** Logs hold these for ever. What one says must survive being written in the present version. */
    public static FuzzedFormat firstReleaseRequest() {
        StatementCall sql = StatementCall.of("SELECT 1");
        UUID id = new UUID(1, 2);
        return new FuzzedFormat(
                "SQL request of 1.0.0",
                input -> {
                    byte[] current;
                    try {
                        current = SqlRequest.decode(input, SqlRequest.FIRST_VERSION)
                                .encode();
                    } catch (SqlProtocolException refused) {
                        return false;
                    }
                    assertArrayEquals(current, SqlRequest.decode(current).encode(), "the round trip");
                    return true;
                },
                Stream.of(
                                new SqlRequest.Read(sql),
                                new SqlRequest.Execute(sql),
                                new SqlRequest.Reserve(id, new byte[] {1}, "VALUES NOW()", 1, 2, List.of()),
                                new SqlRequest.Commit(
                                        id,
                                        id,
                                        List.of(new TransactionStep.Ran(sql, ResultDigest.of(new byte[0]))),
                                        true))
                        .map(SqlMessageFormats::asFirstRelease)
                        .toList());
    }

    /** Whatever rules a client sends, a replica must find an offset for every time. */
    public static FuzzedFormat zone() {
        return new FuzzedFormat(
                "SQL time zone",
                SqlMessageFormats::givesOffsets,
                Stream.of("UTC", "America/New_York", "Australia/Lord_Howe", "Africa/Cairo")
                        .map(name -> {
                            ByteWriter out = SqlEncoding.newWriter();
                            ConnectionTimeZone.of(ZoneId.of(name)).write(out);
                            return SqlEncoding.decode(
                                    out.toBytes(), "a sample", in -> in.getBytes(ConnectionTimeZone.MAX_BYTES));
                        })
                        .toList());
    }

    public static FuzzedFormat reply() {
        return new FuzzedFormat(
                "SQL reply",
                input -> settles(
                        input, bytes -> withRowsRead(SqlReply.decode(bytes)).encode()),
                SqlSampleMessages.replies().stream().map(SqlReply::encode).toList());
    }

    /** That version differs only in having no zones. The request may hold one statement, in UTC. */
    private static byte[] asFirstRelease(SqlRequest request) {
        String zone = new String(
                new RequestDictionary.Writer()
                        .putZone(SqlEncoding.newWriter(), ConnectionTimeZone.UTC)
                        .toBytes(),
                ISO_8859_1);
        byte[] bytes =
                new String(request.encode(), ISO_8859_1).replace(zone, "").getBytes(ISO_8859_1);
        bytes[0] = SqlRequest.FIRST_VERSION;
        return bytes;
    }

    private static boolean givesOffsets(byte[] rules) {
        ConnectionTimeZone zone;
        try {
            zone = SqlEncoding.decode(
                    SqlEncoding.newWriter().putBytes(rules).toBytes(), "a request", ConnectionTimeZone::read);
        } catch (SqlProtocolException refused) {
            return false;
        }
        for (LocalDateTime local : List.of(
                LocalDateTime.MIN,
                LocalDateTime.of(1900, 1, 1, 0, 0),
                LocalDateTime.of(2025, 3, 9, 2, 30),
                LocalDateTime.of(2100, 2, 28, 23, 59),
                LocalDateTime.of(30_000, 12, 31, 23, 59),
                LocalDateTime.MAX)) {
            assertNotNull(zone.offsetAt(local.toEpochSecond(zone.offsetOf(local))));
        }
        return true;
    }

    private static SqlReply withRowsRead(SqlReply reply) {
        if (reply instanceof SqlReply.Answer answer && answer.outcome() instanceof StatementOutcome.Rows rows) {
            rows.first().rows(rows.columns().size());
        }
        return reply;
    }

    /** A decoder takes some spellings that no encoder writes, such as a negative zero, so one round trip may differ. */
    private static boolean settles(byte[] input, UnaryOperator<byte[]> roundTrip) {
        byte[] once;
        try {
            once = roundTrip.apply(input);
        } catch (SqlProtocolException refused) {
            return false;
        }
        assertArrayEquals(once, roundTrip.apply(once), "the second round trip");
        return true;
    }
}
