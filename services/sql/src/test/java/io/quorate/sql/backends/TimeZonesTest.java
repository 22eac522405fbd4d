package io.quorate.sql.backends;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.Function;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An application in New York. */
@SuppressWarnings("JavaUtilDate") // Applications bind these.
class TimeZonesTest extends BackendFixture {
    private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");

    private interface Binding {
        void bind(PreparedStatement statement, Instant instant) throws SQLException;
    }

    private final TimeZone before = TimeZone.getDefault();

    @BeforeEach
    void moveToNewYork() {
        TimeZone.setDefault(TimeZone.getTimeZone(NEW_YORK));
    }

    @AfterEach
    void moveBack() {
        TimeZone.setDefault(before);
    }

    private static Map<String, Binding> bindings() {
        Map<String, Binding> ways = new LinkedHashMap<>();
        ways.put("setTimestamp", (to, at) -> to.setTimestamp(1, Timestamp.from(at)));
        ways.put(
                "setTimestamp in Seoul",
                (to, at) -> to.setTimestamp(1, Timestamp.from(at), calendar(at, "Asia/Seoul")));
        Map<String, Function<Instant, Object>> objects = Map.of(
                "Timestamp", Timestamp::from,
                "Date", Date::from,
                "Calendar", at -> calendar(at, "America/New_York"),
                "Calendar in Seoul", at -> calendar(at, "Asia/Seoul"),
                "Instant", at -> at,
                "OffsetDateTime", at -> at.atOffset(ZoneOffset.ofHours(3)),
                "ZonedDateTime", at -> at.atZone(NEW_YORK));
        objects.forEach((name, object) -> {
            ways.put(name, (to, at) -> to.setObject(1, object.apply(at)));
            for (int type : new int[] {Types.OTHER, Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE}) {
                ways.put(name + " as type " + type, (to, at) -> to.setObject(1, object.apply(at), type));
            }
        });
        return ways;
    }

    @ParameterizedTest
    @EnumSource
    void anInstantStaysThatInstantByEveryWayOfBindingIt(Backend backend) throws Exception {
        start(backend, "CREATE TABLE event (at TIMESTAMP WITH TIME ZONE)", "INSERT INTO event VALUES (NULL)");
        SoftAssertions all = new SoftAssertions();
        // In summer, in winter, and at both of the moments that the clocks call 01:30 on the night they go back.
        for (String text : List.of(
                "2025-06-10T12:00:00Z", "2025-12-10T12:00:00Z", "2025-11-02T05:30:00Z", "2025-11-02T06:30:00Z")) {
            Instant instant = Instant.parse(text);
            for (Map.Entry<String, Binding> way : bindings().entrySet()) {
                try (PreparedStatement update = copy.connection.prepareStatement("UPDATE event SET at = ?")) {
                    way.getValue().bind(update, instant);
                    update.executeUpdate();
                }
                all.assertThat(instantOf("SELECT at FROM event"))
                        .as(way.getKey())
                        .isEqualTo(instant);
            }
        }
        all.assertAll();
    }

    @ParameterizedTest
    @EnumSource
    void aPlainTimestampIsInTheConnectionsZone(Backend backend) throws Exception {
        start(
                backend,
                "CREATE TABLE chore (id INT PRIMARY KEY, due TIMESTAMP, made TIMESTAMP DEFAULT CURRENT_TIMESTAMP)");
        Instant now = copy.cluster.time();
        String insert = "INSERT INTO chore (id, due) VALUES (?, ?)";
        assertThat(outcome(insert, 1, Timestamp.from(now.plus(Duration.ofHours(1)))))
                .isEqualTo("#1");
        // A commit runs the statement again, and must do so in the same zone.
        copy.connection.setAutoCommit(false);
        assertThat(outcome(insert, 2, Timestamp.from(now.minus(Duration.ofHours(1)))))
                .isEqualTo("#1");
        copy.connection.commit();
        copy.connection.setAutoCommit(true);

        assertThat(instantOf("SELECT made FROM chore WHERE id = 1")).isEqualTo(now);
        assertThat(instantOf("SELECT made FROM chore WHERE id = 2")).isEqualTo(now);
        assertThat(instantOf("SELECT LOCALTIMESTAMP")).isEqualTo(now);
        assertThat(outcome("SELECT id FROM chore WHERE due < CURRENT_TIMESTAMP"))
                .isEqualTo("2");

        // Five hours east, the same clock times have both passed.
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        assertThat(outcome("SELECT id FROM chore WHERE due < CURRENT_TIMESTAMP ORDER BY id"))
                .isEqualTo("1|2");
    }

    /** On that night 02:30 and 03:30 are both 07:30 UTC, and 03:00 is before them. */
    @ParameterizedTest
    @EnumSource
    void anIndexFindsWhatAScanDoesWhereTheClocksSkipAnHour(Backend backend) throws Exception {
        start(
                backend,
                "CREATE TABLE event (up TIMESTAMP PRIMARY KEY, down TIMESTAMP, bare TIMESTAMP)",
                "CREATE INDEX ON event (down DESC)");
        LocalDateTime first = LocalDateTime.parse("2026-03-08T01:00");
        for (int row = 0; row < 24; row++) {
            LocalDateTime at = first.plusMinutes(10L * row);
            assertThat(outcome("INSERT INTO event VALUES (?, ?, ?)", at, at, at))
                    .isEqualTo("#1");
        }
        OffsetDateTime instant = OffsetDateTime.parse("2026-03-08T07:30Z");
        // The portable dialect moves the instant to the clocks, and so passes over the time that they never show.
        assertThat(outcome("SELECT COUNT(*) FROM event WHERE bare = ?", instant))
                .isEqualTo(backend == Backend.H2_DIALECT ? "2" : "1");

        for (String test : List.of("= ?", ">= ?", "< ?", "<= ?")) {
            String scanned = outcome("SELECT bare FROM event WHERE bare " + test + " ORDER BY 1", instant);
            for (String column : List.of("up", "down")) {
                String query = "SELECT " + column + " FROM event WHERE " + column + " " + test + " ORDER BY 1";
                for (int row = 0; row < 24; row += 5) {
                    // H2 starts a search where the last one ended.
                    outcome("SELECT 1 FROM event WHERE " + column + " = ?", first.plusMinutes(10L * row));
                    assertThat(outcome(query, instant)).as(query).isEqualTo(scanned);
                    assertThat(outcome(query + " DESC", instant).split("\\|", -1))
                            .containsExactlyInAnyOrder(scanned.split("\\|", -1));
                }
            }
        }
    }

    /** 07:30 UTC in March is both 02:30 and 03:30, and in November 01:30 comes at 05:30 UTC and again at 06:30. */
    @ParameterizedTest
    @EnumSource
    void anIndexFindsWhatAScanDoesForAListOfInstants(Backend backend) throws Exception {
        start(
                backend,
                "CREATE TABLE event (id INT PRIMARY KEY, up TIMESTAMP UNIQUE, bare TIMESTAMP)",
                "CREATE TABLE wanted (at TIMESTAMP WITH TIME ZONE)");
        int id = 0;
        for (String time : List.of("03-08T02:30", "03-08T03:00", "03-08T03:30", "11-01T01:30", "11-01T02:00")) {
            LocalDateTime at = LocalDateTime.parse("2026-" + time);
            assertThat(outcome("INSERT INTO event VALUES (?, ?, ?)", id++, at, at))
                    .isEqualTo("#1");
        }
        Object[] instants = {
            OffsetDateTime.parse("2026-03-08T07:30Z"),
            OffsetDateTime.parse("2026-11-01T05:30Z"),
            OffsetDateTime.parse("2026-11-01T06:30Z")
        };
        assertThat(outcome("INSERT INTO wanted VALUES (?), (?), (?)", instants)).isEqualTo("#3");

        for (String test : List.of(
                "# IN (?, ?, ?)",
                "# = ? OR ? = # OR # = ?",
                "NOT (# <> ? AND # <> ? AND # <> ?)",
                "# IN (SELECT at FROM wanted)",
                "# IN (SELECT * FROM wanted)",
                "# = ANY (SELECT at FROM wanted)")) {
            Object[] parameters = test.contains("?") ? instants : new Object[0];
            for (String rows : List.of("event", "(SELECT * FROM event) e")) {
                String query = "SELECT id FROM " + rows + " WHERE " + test + " ORDER BY id";
                String scanned = outcome(query.replace("#", "bare"), parameters);
                assertThat(outcome(query.replace("#", "up"), parameters))
                        .as(query)
                        .isEqualTo(scanned);
                if (backend == Backend.H2_DIALECT) {
                    assertThat(scanned).as(query).isEqualTo("0|2|3");
                }
            }
        }
        assertThat(
                        outcome(
                                "SELECT COUNT(*) FROM wanted WHERE at IN (SELECT up FROM event UNION SELECT * FROM (SELECT bare FROM event) e)"))
                .isEqualTo("2");
    }

    @ParameterizedTest
    @EnumSource
    void twoTimesOfOneDayFindItsDateOnce(Backend backend) throws Exception {
        start(
                backend,
                "CREATE TABLE holiday (id INT PRIMARY KEY, d DATE UNIQUE)",
                "INSERT INTO holiday VALUES (1, DATE '2026-01-01')",
                "CREATE TABLE wanted (at TIMESTAMP)",
                "INSERT INTO wanted VALUES (TIMESTAMP '2026-01-01 00:00:00'), (TIMESTAMP '2026-01-01 12:00:00')");
        assertThat(outcome("SELECT id FROM holiday WHERE d IN (SELECT at FROM wanted)"))
                .isEqualTo("1");
    }

    @Test
    void anInstantIsFoundAmongClockTimesThatSortOtherwise() throws Exception {
        start(
                Backend.H2_DIALECT,
                "CREATE TABLE event (at TIMESTAMP)",
                "INSERT INTO event VALUES (TIMESTAMP '2026-03-08 02:30:00'), (TIMESTAMP '2026-03-08 03:00:00')",
                "CREATE TABLE wanted (at TIMESTAMP WITH TIME ZONE)",
                "INSERT INTO wanted VALUES (TIMESTAMP WITH TIME ZONE '2026-03-08 07:00:00Z'), (TIMESTAMP WITH TIME ZONE '2026-03-08 07:30:00Z')");
        assertThat(outcome("SELECT COUNT(*) FROM wanted WHERE at IN (SELECT at FROM event)"))
                .isEqualTo("2");
        assertThat(outcome("DELETE FROM wanted WHERE at NOT IN (SELECT * FROM event)"))
                .isEqualTo("#0");
    }

    private Instant instantOf(String query) throws SQLException {
        try (Statement statement = copy.connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            assertThat(row.next()).isTrue();
            return row.getTimestamp(1).toInstant();
        }
    }

    private static Calendar calendar(Instant at, String zone) {
        Calendar calendar = Calendar.getInstance(TimeZone.getTimeZone(zone), Locale.ROOT);
        calendar.setTimeInMillis(at.toEpochMilli());
        return calendar;
    }
}
