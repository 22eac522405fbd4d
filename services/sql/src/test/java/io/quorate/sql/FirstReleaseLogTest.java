package io.quorate.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Command;
import io.quorate.ServiceException;
import io.quorate.jdbc.protocol.ConnectionTimeZone;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replays logs that release 1.0.0 wrote. They hold wrong answers, on which its state and its transactions depend. */
class FirstReleaseLogTest {
    /** In the recorded logs, a command's time is this and its position in seconds, and its seed is its position. */
    private static final Instant START = Instant.parse("2026-01-15T17:00:00Z");

    /** The budget by which a service knows a command that release 1.0.0 ordered. */
    private static final long NO_BUDGET = Long.MAX_VALUE;

    private static final long BUDGET = 1L << 30;

    private Supplier<SqlService> services;
    private SqlService service;
    private long position;

    @AfterEach
    void close() {
        service.close();
    }

    @ParameterizedTest
    @CsvSource({"h2, false", "h2, true", "portable, false", "portable, true"})
    void eachReplyAndEachDumpIsTheOneThatItGave(String dialect, boolean restoring) throws IOException {
        assertThat(replay(dialect, restoring)).as("the dumps compared").isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "portable"})
    void laterCommandsAreCorrectedAndLeaveTheOldRowsAlone(String dialect) throws IOException {
        replay(dialect, false);
        for (int round = 0; round < 2; round++) {
            assertThat(run("SELECT body FROM note WHERE id = 1")).isEqualTo("1");
            assertThat(run("SELECT id FROM ranking LIMIT 1")).isEqualTo("2");
            assertThat(run("SELECT seen FROM runner WHERE id = 1")).isEqualTo("2026-01-15T17:00:02");
            run("INSERT INTO runner (id, laps) VALUES (" + (10 + round) + ", 0)");
            LocalDateTime inNewYork = LocalDateTime.parse("2026-01-15T12:00:00").plusSeconds(position);
            assertThat(run("SELECT seen FROM runner WHERE id = " + (10 + round)))
                    .isEqualTo(inNewYork.toString());
            restore(dump());
        }
    }

    @Test
    void numbersThatWereStoredWronglyStayAndNewOnesAreRight() throws IOException {
        replay("portable", false);
        for (int round = 0; round < 2; round++) {
            assertThat(run("SELECT price, share, each_pays FROM fare WHERE id < 3 ORDER BY id"))
                    .isEqualTo("20,2.5000,30|3,null,null");
            assertThat(run("UPDATE fare SET share = 1 / (riders - 2) WHERE id = 1"))
                    .isEqualTo("!22012");
            assertThat(run("INSERT INTO fare (id, riders) VALUES (9, 0)")).isEqualTo("!22012");
            run("CREATE TABLE toll" + round + " (price NUMERIC)");
            run("INSERT INTO toll" + round + " VALUES (19.99)");
            assertThat(run("SELECT price FROM toll" + round)).isEqualTo("19.99");
            restore(dump());
        }
    }

    @Test
    void aRequestMustHaveTheVersionOfTheReleaseThatOrderedIt() throws IOException {
        replay("h2", false);
        byte[] before = dump();
        byte[] current = new SqlRequest.Execute(StatementCall.of("DELETE FROM note")).encode();
        assertThatThrownBy(() -> execute(current, NO_BUDGET)).isInstanceOf(ServiceException.class);
        assertThat(dump()).isEqualTo(before);
        byte[] old = bytes(Scripts.read("first-release-h2.txt").get(0).split(" ", -1)[1]);
        assertThatThrownBy(() -> execute(old, BUDGET))
                .isInstanceOf(ServiceException.class)
                .hasMessageContaining("format version is 1");
    }

    /** Goes on from each of the old release's checkpoints if told to, and returns how many there were. */
    private int replay(String dialect, boolean restoring) throws IOException {
        services = dialect.equals("h2") ? SqlService::new : SqlService::portable;
        service = services.get();
        int checkpoints = 0;
        for (String line : Scripts.read("first-release-" + dialect + ".txt")) {
            String[] words = line.split(" ", -1);
            byte[] recorded = bytes(words[1]);
            if (words[0].equals("command")) {
                assertThat(new String(execute(recorded, NO_BUDGET), ISO_8859_1))
                        .as("the reply to command %d", position)
                        .isEqualTo(new String(bytes(words[2]), ISO_8859_1));
                continue;
            }
            if (restoring) {
                restore(recorded);
            }
            assertThat(new String(dump(), ISO_8859_1))
                    .as("the dump after command %d", position)
                    .isEqualTo(new String(recorded, ISO_8859_1));
            checkpoints++;
        }
        return checkpoints;
    }

    /** Orders a statement of this release from New York. Gives its rows, nothing for a count, or its error's state. */
    private String run(String text) {
        ConnectionTimeZone zone = ConnectionTimeZone.of(ZoneId.of("America/New_York"));
        StatementCall sql = new StatementCall(
                text, List.of(List.of()), StatementCall.Expected.EITHER, StatementCall.Keys.NONE, 0, false, zone);
        StatementOutcome outcome =
                ((SqlReply.Answer) SqlReply.decode(execute(new SqlRequest.Execute(sql).encode(), BUDGET))).outcome();
        if (outcome instanceof StatementOutcome.Rows rows) {
            return rows.first().rows(rows.columns().size()).stream()
                    .map(row -> Arrays.stream(row).map(String::valueOf).collect(Collectors.joining(",")))
                    .collect(Collectors.joining("|"));
        }
        StatementOutcome.Failure failure = outcome instanceof StatementOutcome.Counts counts
                ? counts.failure()
                : (StatementOutcome.Failure) outcome;
        return failure == null ? "" : "!" + failure.state();
    }

    private byte[] execute(byte[] payload, long budget) {
        position++;
        Map<String, Object> answers = Map.of(
                "payload",
                payload,
                "caller",
                "ada",
                "byAdministrator",
                false,
                "position",
                position,
                "time",
                START.plusSeconds(position),
                "date",
                START.plusSeconds(position),
                "timeSkipped",
                Duration.ZERO,
                "random",
                new Random(position),
                "memoryBudget",
                budget,
                "maxResultBytes",
                Integer.MAX_VALUE);
        return service.execute((Command) Proxy.newProxyInstance(
                Command.class.getClassLoader(),
                new Class<?>[] {Command.class},
                (self, method, arguments) -> answers.get(method.getName())));
    }

    private byte[] dump() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        service.snapshot(out);
        return out.toByteArray();
    }

    private void restore(byte[] dump) throws IOException {
        service.close();
        service = services.get();
        service.restore(new ByteArrayInputStream(dump));
    }

    private static byte[] bytes(String base64) {
        return Base64.getDecoder().decode(base64);
    }
}
