package io.quorate.jdbc.protocol;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One of every message, for round trips and as seeds for fuzzing. */
public final class SqlSampleMessages {
    static final List<@Nullable Object> VALUES = Arrays.asList(
            null,
            true,
            -1,
            Long.MIN_VALUE,
            1.5f,
            Double.NaN,
            new BigDecimal("-12.340"),
            "naïve \uD83D\uDE00 \uFFFD",
            new byte[] {0, -1},
            LocalDate.MIN,
            LocalTime.MAX,
            LocalDateTime.of(1500, 2, 28, 1, 2, 3, 4),
            OffsetTime.of(1, 2, 3, 4, ZoneOffset.ofHours(-5)),
            OffsetDateTime.MAX,
            new UUID(1, 2));

    private static final UUID ID = new UUID(3, 4);
    private static final ResultDigest DIGEST = ResultDigest.of(new byte[0]);
    private static final StatementCall SQL = new StatementCall(
            "INSERT INTO t VALUES (?)",
            List.of(VALUES, VALUES),
            StatementCall.Expected.COUNT,
            new StatementCall.Keys(true, List.of("ID"), List.of(1)),
            5,
            true,
            ConnectionTimeZone.of(ZoneId.of("America/New_York")));
    private static final List<TransactionStep> STEPS = List.of(
            new TransactionStep.Ran(SQL, DIGEST),
            new TransactionStep.Granted(new byte[] {1}),
            new TransactionStep.Savepoint(1),
            new TransactionStep.Ran(SQL, DIGEST),
            new TransactionStep.RollbackTo(1));

    private SqlSampleMessages() {}

    public static List<SqlRequest> requests() {
        return List.of(
                new SqlRequest.Hello(),
                new SqlRequest.Describe("SELECT 1"),
                new SqlRequest.Lookup(MetadataTopic.COLUMNS, Arrays.asList("T", null)),
                new SqlRequest.Read(StatementCall.of("SELECT 1")),
                new SqlRequest.Execute(SQL),
                new SqlRequest.Reserve(ID, new byte[] {1}, "VALUES NOW()", 1, 2, List.of(new byte[] {3})),
                new SqlRequest.Commit(ID, ID, STEPS, true),
                new SqlRequest.Speculate(ID, ID, 7, 2, STEPS, SQL, true),
                new SqlRequest.Abandon(ID),
                new SqlRequest.Fetch(DIGEST),
                new SqlRequest.OpenSnapshot(ID),
                new SqlRequest.ReadSnapshot(ID, 7, ID, new byte[] {1}, 2, true, SQL),
                new SqlRequest.StopReading(ID));
    }

    public static List<SqlReply> replies() {
        List<ResultColumn> columns = List.of(ResultColumn.of("A", SqlType.OTHER));
        ResultPager pager = new ResultPager(columns, (digest, page) -> {});
        VALUES.forEach(value -> pager.add(new Object[] {value}));
        StatementOutcome.Rows rows = pager.finish();
        StatementOutcome.Failure failure = new StatementOutcome.Failure("23505", "Twice.");
        return List.of(
                new SqlReply.Welcome("client", "h2"),
                new SqlReply.Description(columns, columns),
                new SqlReply.Answer(1, new StatementOutcome.Rows(columns, rows.first(), List.of(DIGEST))),
                new SqlReply.Answer(1, new StatementOutcome.Counts(List.of(1L), rows, failure)),
                new SqlReply.Answer(1, failure),
                new SqlReply.Reserved(1, new byte[] {1}),
                new SqlReply.Committed(1),
                new SqlReply.Opened(1, ID, new byte[] {1}),
                new SqlReply.Conflict(1, "It changed."),
                new SqlReply.NeedsReservation(new byte[] {1}),
                new SqlReply.Fetched(rows.first()),
                SqlReply.Signal.BEHIND);
    }
}
