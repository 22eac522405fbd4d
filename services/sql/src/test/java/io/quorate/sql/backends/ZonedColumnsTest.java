package io.quorate.sql.backends;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.sql.differential.EngineCopies;
import io.quorate.testkit.postgres.PostgresServer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every engine moves a column into the connection's zone, and out of it, as the client's JDK does. */
@Tag("acceptance")
class ZonedColumnsTest {
    private static final TimeZone USUAL = TimeZone.getDefault();
    private static PostgresServer postgres;

    @BeforeAll
    static void start() throws Exception {
        postgres = EngineCopies.startPostgres();
    }

    @AfterAll
    static void stop() throws Exception {
        if (postgres != null) {
            postgres.close();
        }
    }

    @AfterEach
    void restoreZone() {
        TimeZone.setDefault(USUAL);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"America/New_York", "Australia/Lord_Howe", "Africa/Casablanca", "Asia/Kolkata", "GMT-03:30"})
    void theMomentsAroundEachChangeOfOffsetAreConvertedRightly(String name) throws Exception {
        ZoneId zone = ZoneId.of(name);
        List<Instant> moments = new ArrayList<>(List.of(Instant.parse("1583-01-01T00:00:00Z")));
        for (int year : new int[] {1850, 1944, 2006, 2007, 2024, 2086, 2100, 2400, 9998}) {
            Instant moment = LocalDateTime.of(year, 1, 1, 0, 0).toInstant(ZoneOffset.UTC);
            moments.add(moment);
            for (int i = 0; i < 2 && zone.getRules().nextTransition(moment) != null; i++) {
                ZoneOffsetTransition change = zone.getRules().nextTransition(moment);
                moment = change.getInstant();
                Instant onClocks = moment.plusSeconds(Math.max(
                        change.getOffsetBefore().getTotalSeconds(),
                        change.getOffsetAfter().getTotalSeconds()));
                moments.addAll(List.of(moment.minusNanos(1000), moment, onClocks.minusNanos(1000), onClocks));
            }
        }
        try (EngineCopies engines = new EngineCopies(postgres)) {
            engines.attempt(
                    "CREATE TABLE t (id INT PRIMARY KEY, zoned TIMESTAMP WITH TIME ZONE, plain TIMESTAMP, meant TIMESTAMP WITH TIME ZONE)",
                    List.of(),
                    false);
            List<Object> values = new ArrayList<>();
            for (Instant moment : moments) {
                LocalDateTime plain = LocalDateTime.ofInstant(moment, ZoneOffset.UTC);
                Instant meant = plain.toInstant(zone.getRules().getOffset(plain));
                values.add(values.size());
                values.addAll(List.of(moment.atOffset(ZoneOffset.UTC), plain));
                values.add(plain.getYear() == 1583 ? null : meant.atOffset(ZoneOffset.UTC));
            }
            assertThat(engines.attempt(
                                    "INSERT INTO t VALUES (?, ?, ?, ?)" + ", (?, ?, ?, ?)".repeat(moments.size() - 1),
                                    values,
                                    false)
                            .values())
                    .containsOnly("#" + moments.size());
            TimeZone.setDefault(TimeZone.getTimeZone(zone));

            assertThat(engines.attempt(
                                    "SELECT CAST(zoned AS DATE), EXTRACT(HOUR FROM zoned), EXTRACT(MINUTE FROM zoned) FROM t ORDER BY id",
                                    List.of(),
                                    false)
                            .values())
                    .containsOnly(moments.stream()
                            .map(moment -> LocalDateTime.ofInstant(moment, zone))
                            .map(local -> local.toLocalDate() + "," + local.getHour() + "," + local.getMinute())
                            .collect(Collectors.joining("|")));
            assertThat(engines.attempt("SELECT COUNT(*) FROM t WHERE plain = meant", List.of(), false)
                            .values())
                    .containsOnly(Integer.toString(moments.size() - 1));
        }
    }

    @Test
    void zonedAndPlainValuesMeetInEveryKindOfExpression() throws Exception {
        String[][] steps = {
            {"CREATE TABLE t (id INT PRIMARY KEY, zoned TIMESTAMP WITH TIME ZONE, plain TIMESTAMP, due DATE)", "#0"},
            {
                "INSERT INTO t VALUES (1, '2024-06-30 22:00:00Z', '2024-07-01 00:00:00', '2024-07-01'), (2, '2024-07-01 10:00:07.5Z', NULL, NULL), (3, NULL, NULL, NULL)",
                "#3"
            },
            {"SELECT CAST(zoned AS DATE) d, COUNT(*) FROM t GROUP BY d", "null,1|2024-07-01,2"},
            {"SELECT id FROM t WHERE zoned = plain AND zoned = due AND plain IN (SELECT zoned FROM t)", "1"},
            {
                "SELECT CAST(zoned AS TIMESTAMP), EXTRACT(SECOND FROM zoned) FROM t WHERE id = 2",
                "2024-07-01 12:00:07.5,7.500000"
            },
            {"SELECT COUNT(DISTINCT COALESCE(plain, zoned)), MAX(CAST(zoned AS DATE)) FROM t", "2,2024-07-01"},
            {"SELECT id FROM t WHERE plain < COALESCE(NULL, CURRENT_TIMESTAMP + INTERVAL '100' YEAR)", "1"},
            {"SELECT CAST(COALESCE(NULL, CURRENT_TIMESTAMP) AS DATE) = CURRENT_DATE", "TRUE"},
            {"SELECT CAST(MAX(zoned) AS DATE) FROM t", "!0AQ00"},
            {"UPDATE t SET zoned = '9999-12-31 23:59:59Z', plain = '9999-12-31 23:59:59' WHERE id = 3", "#1"},
            {
                "SELECT zoned > plain, EXTRACT(YEAR FROM zoned), EXTRACT(HOUR FROM zoned) FROM t WHERE id = 3",
                "TRUE,9999,23"
            },
            {
                "SELECT CAST(zoned AS DATE), CAST(zoned AS TIMESTAMP) FROM t WHERE id = 3",
                "9999-12-31,9999-12-31 23:59:59.999999"
            }
        };
        try (EngineCopies engines = new EngineCopies(postgres)) {
            TimeZone.setDefault(TimeZone.getTimeZone("Europe/Berlin"));
            for (String[] step : steps) {
                assertThat(engines.attempt(step[0], List.of(), false).values())
                        .as(step[0])
                        .map(outcome -> outcome.replaceFirst("^(!\\w+) .*", "$1"))
                        .containsOnly(step[1]);
            }
            TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
            assertThat(engines.attempt("SELECT plain > zoned FROM t WHERE id = 3", List.of(), false)
                            .values())
                    .containsOnly("TRUE");
        }
    }
}
