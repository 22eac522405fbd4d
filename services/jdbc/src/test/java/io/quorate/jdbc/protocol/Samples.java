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
public final class Samples {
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
    private static final Digest DIGEST = Digest.of(new byte[0]);
    private static final Sql SQL = new Sql(
            "INSERT INTO t VALUES (?)",
            List.of(VALUES, VALUES),
            Sql.Expected.COUNT,
            new Sql.Keys(true, List.of("ID"), List.of(1)),
            5,
            true,
            Zone.of(ZoneId.of("America/New_York")));
    private static final List<TransactionStep> STEPS = List.of(
            new TransactionStep.Ran(SQL, DIGEST),
            new TransactionStep.Granted(new byte[] {1}),
            new TransactionStep.Savepoint(1),
            new TransactionStep.Ran(SQL, DIGEST),
            new TransactionStep.RollbackTo(1));

    private Samples() {}

    public static List<Request> requests() {
        return List.of(
                new Request.Hello(),
                new Request.Describe("SELECT 1"),
                new Request.Lookup(Topic.COLUMNS, Arrays.asList("T", null)),
                new Request.Read(Sql.of("SELECT 1")),
                new Request.Execute(SQL),
                new Request.Reserve(ID, new byte[] {1}, "VALUES NOW()", 1, 2, List.of(new byte[] {3})),
                new Request.Commit(ID, ID, STEPS, true),
                new Request.Speculate(ID, ID, 7, 2, STEPS, SQL, true),
                new Request.Abandon(ID),
                new Request.Fetch(DIGEST),
                new Request.OpenSnapshot(ID),
                new Request.ReadSnapshot(ID, 7, ID, new byte[] {1}, 2, true, SQL),
                new Request.StopReading(ID));
    }

    public static List<Reply> replies() {
        List<Column> columns = List.of(Column.of("A", SqlType.OTHER));
        Pager pager = new Pager(columns, (digest, page) -> {});
        VALUES.forEach(value -> pager.add(new Object[] {value}));
        Outcome.Rows rows = pager.finish();
        Outcome.Failure failure = new Outcome.Failure("23505", "Twice.");
        return List.of(
                new Reply.Welcome("client", "h2"),
                new Reply.Description(columns, columns),
                new Reply.Answer(1, new Outcome.Rows(columns, rows.first(), List.of(DIGEST))),
                new Reply.Answer(1, new Outcome.Counts(List.of(1L), rows, failure)),
                new Reply.Answer(1, failure),
                new Reply.Reserved(1, new byte[] {1}),
                new Reply.Committed(1),
                new Reply.Opened(1, ID, new byte[] {1}),
                new Reply.Conflict(1, "It changed."),
                new Reply.Needs(new byte[] {1}),
                new Reply.Fetched(rows.first()),
                Reply.Signal.BEHIND);
    }
}
