package io.quorate.sql.backends;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.LocalFailureException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replica on PostgreSQL starts from the tables that it left, and trusts nothing in them. */
@Tag("acceptance")
class ReconciliationTest extends BackendFixture {
    private static final List<String> TABLES = List.of("CRATE", "TALLY", "MIXED");
    private static final String INDEXES = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'QUORATE' ORDER BY 1";

    /** Too long for an index, and for a page of the server's. */
    private static final String INCOMPRESSIBLE =
            new Random(1).ints(4000).mapToObj(Integer::toHexString).collect(Collectors.joining());

    @BeforeEach
    void fill() throws IOException, SQLException {
        start(
                Backend.PORTABLE_ON_POSTGRESQL,
                "CREATE TABLE crate (id INT PRIMARY KEY, label VARCHAR(9) UNIQUE, price NUMERIC(7, 2), at TIMESTAMP)",
                "INSERT INTO crate VALUES (2, 'figs', 1.25, '2025-03-04 05:06:07'), (4, 'kale', 2.5, NULL), (6, NULL, NULL, NULL)",
                "CREATE TABLE tally (crate INT REFERENCES crate, word VARCHAR(9))",
                "INSERT INTO tally VALUES (4, 'b'), (2, 'a'), (2, 'a'), (NULL, 'z'), (2, NULL)",
                // With no key, rows are matched in the order of all their columns, so each type's order counts.
                "CREATE TABLE mixed (t VARCHAR(9), b BYTEA, u UUID, n NUMERIC, d DOUBLE PRECISION, r REAL, c CHAR(3),"
                        + " z TIMESTAMP WITH TIME ZONE, w DATE, h TIME, f BOOLEAN, s SMALLINT, g BIGINT)");
        Map<String, List<Object>> values = new LinkedHashMap<>();
        values.put("t", List.of("", "a", "B", "é", "😀", "\uFFFD"));
        values.put("b", List.of(new byte[] {}, new byte[] {1}, new byte[] {-1}, new byte[] {1, 0}));
        values.put("u", List.of(new UUID(-1, 0), new UUID(1, -1), new UUID(1, 1)));
        values.put("n", List.of(new BigDecimal("19.90"), new BigDecimal("-0.001"), 100));
        values.put("d", List.of(-1.5, 0.0, 1e300));
        values.put("r", List.of(0.1f, -2f));
        values.put("c", List.of("a", "a\t", "ab"));
        values.put(
                "z",
                List.of(OffsetDateTime.parse("2025-01-01T05:00+09:00"), OffsetDateTime.parse("2025-01-01T00:00Z")));
        values.put("w", List.of(LocalDate.of(1600, 2, 28), LocalDate.of(2025, 1, 1)));
        values.put("h", List.of(LocalTime.NOON, LocalTime.MIDNIGHT));
        values.put("f", List.of(true, false));
        values.put("s", List.of(7, -7));
        values.put("g", List.of(Long.MAX_VALUE, -1L));
        values.forEach((column, some) ->
                some.forEach(value -> assertThat(outcome("INSERT INTO mixed (" + column + ") VALUES (?)", value))
                        .isEqualTo("#1")));
    }

    @Test
    void aRestartWritesNoRowThatMatchesTheCheckpoint() throws SQLException {
        run(
                "ALTER TABLE crate ADD COLUMN note VARCHAR(9)",
                "ALTER TABLE tally ADD COLUMN n INT",
                "CREATE INDEX ON crate (price)");
        byte[] dump = copy.cluster.snapshot();
        long memory = copy.cluster.service().memoryUsed();
        List<String> versions = rowVersions(TABLES);
        for (int restart = 0; restart < 2; restart++) {
            copy.cluster.restart();
            assertThat(rowVersions(TABLES)).isEqualTo(versions);
            assertThat(copy.cluster.snapshot()).isEqualTo(dump);
            assertThat(copy.cluster.service().memoryUsed()).isEqualTo(memory);
        }
        assertRulesHold();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE \"CRATE\" SET \"LABEL\" = 'forged', \"PRICE\" = NULL WHERE \"ID\" = 4",
                "UPDATE \"CRATE\" SET \"ID\" = \"ID\" + 1",
                "UPDATE \"CRATE\" SET \"AT\" = 'infinity'",
                "INSERT INTO \"CRATE\" (\"ID\") VALUES (1), (3), (9)",
                "DELETE FROM \"CRATE\" WHERE \"ID\" <> 4",
                "TRUNCATE \"CRATE\", \"TALLY\"",
                "UPDATE \"TALLY\" SET \"WORD\" = 'q' WHERE \"CRATE\" = 2",
                "DELETE FROM \"TALLY\" WHERE ctid = (SELECT MIN(ctid) FROM \"TALLY\" WHERE \"WORD\" = 'a')",
                "INSERT INTO \"TALLY\" VALUES (2, 'a', 1000)",
                "DROP TABLE \"CRATE\"",
                "REVOKE INSERT ON \"TALLY\" FROM CURRENT_USER, pg_database_owner",
                "ALTER TABLE \"CRATE\" ALTER \"ID\" ADD GENERATED ALWAYS AS IDENTITY",
                "CREATE RULE deaf AS ON INSERT TO \"TALLY\" DO INSTEAD NOTHING",
                "ALTER TABLE \"CRATE\" DROP COLUMN \"PRICE\"",
                "ALTER TABLE \"CRATE\" ALTER \"PRICE\" TYPE NUMERIC(7, 0)",
                "ALTER TABLE \"CRATE\" ADD CHECK (\"ID\" < 7)",
                "CREATE UNIQUE INDEX ON \"TALLY\" (\"CRATE\") WHERE \"CRATE\" > 4"
            })
    void whatWasChangedBehindItsBackIsRepairedAtTheNextStart(String meddling) throws Exception {
        byte[] dump = copy.cluster.snapshot();
        List<String> untouched = rowVersions(List.of("MIXED"));
        stopAndMeddle(meddling);
        startFrom(dump);
        assertThat(copy.cluster.snapshot()).isEqualTo(dump);
        assertThat(rowVersions(List.of("MIXED"))).isEqualTo(untouched);
        assertRulesHold();
    }

    @Test
    void aRightThatWasGivenToAnotherRoleCostsNoRebuild() throws Exception {
        byte[] dump = copy.cluster.snapshot();
        List<String> versions = rowVersions(TABLES);
        stopAndMeddle("GRANT SELECT ON \"CRATE\" TO PUBLIC");
        startFrom(dump);
        assertThat(rowVersions(TABLES)).isEqualTo(versions);
    }

    @Test
    void aTableThatCannotBeReadCostsOneStartAndIsThenMadeAnew() throws Exception {
        byte[] dump = copy.cluster.snapshot();
        stopAndMeddle("UPDATE \"CRATE\" SET \"PRICE\" = 'NaN'");
        assertThatThrownBy(() -> startFrom(dump))
                .isInstanceOfSatisfying(
                        LocalFailureException.class,
                        e -> assertThat(e.isTemporary()).isTrue());
        copy.close();
        startFrom(dump);
        assertThat(copy.cluster.snapshot()).isEqualTo(dump);
    }

    /** The log runs those commands again, so the database must first go back to the checkpoint. */
    @Test
    void whatTheReplicaDidAfterItsCheckpointIsTakenBack() throws Exception {
        byte[] dump = copy.cluster.snapshot();
        String[] later = {
            "UPDATE crate SET price = price + 1",
            "DELETE FROM tally WHERE word = 'b'",
            "ALTER TABLE tally ADD COLUMN n INT",
            "DROP TABLE mixed",
            "CREATE TABLE newer (id INT PRIMARY KEY)",
            "INSERT INTO newer VALUES (1)"
        };
        run(later);
        byte[] end = copy.cluster.snapshot();
        copy.close();
        startFrom(dump);
        assertThat(copy.cluster.snapshot()).isEqualTo(dump);
        run(later);
        assertThat(copy.cluster.snapshot()).isEqualTo(end);
    }

    @Test
    void columnsAndIndexesChangedSinceTheCheckpointCostNoRewriteOfTheRows() throws Exception {
        run("CREATE INDEX by_time ON crate (at)");
        byte[] dump = copy.cluster.snapshot();
        List<String> versions = rowVersions(TABLES);
        List<String> indexes = serverTexts(INDEXES);
        String[] later = {
            "ALTER TABLE crate ADD COLUMN note VARCHAR(9)",
            "ALTER TABLE tally ADD COLUMN \"odd \"\" name\" INT",
            "CREATE INDEX ON crate (note, price)",
            "CREATE INDEX ON tally (word)",
            "DROP INDEX by_time"
        };
        for (int restart = 0; restart < 2; restart++) {
            run(later);
            assertThat(serverTexts(INDEXES)).isNotEqualTo(indexes);
            copy.close();
            startFrom(dump);
            assertThat(rowVersions(TABLES)).isEqualTo(versions);
            assertThat(serverTexts(INDEXES)).isEqualTo(indexes);
            assertThat(copy.cluster.snapshot()).isEqualTo(dump);
        }
        assertRulesHold();
    }

    @Test
    void aColumnThatTheLogAddsAgainHasNoneOfItsOldValues() throws Exception {
        byte[] dump = copy.cluster.snapshot();
        run("ALTER TABLE crate ADD COLUMN note VARCHAR(9)", "UPDATE crate SET note = 'old'");
        copy.close();
        startFrom(dump);
        run("ALTER TABLE crate ADD COLUMN note VARCHAR(9)");
        assertThat(outcome("SELECT COUNT(*), COUNT(note) FROM crate")).isEqualTo("3,0");
    }

    @Test
    void anIndexThatWasDroppedIsMadeOnlyAfterTheRowsTooLongForItAreGone() throws Exception {
        run("CREATE TABLE page (id INT PRIMARY KEY, body TEXT)", "CREATE INDEX by_body ON page (body)");
        byte[] dump = copy.cluster.snapshot();
        run("DROP INDEX by_body");
        assertThat(outcome("INSERT INTO page VALUES (1, ?)", INCOMPRESSIBLE)).isEqualTo("#1");
        copy.close();
        try (Connection other = postgres.connect()) {
            keepDeletedRows(other);
            startFrom(dump);
        }
        assertThat(copy.cluster.snapshot()).isEqualTo(dump);
    }

    @Test
    void aDeletedRowThatTheServerStillKeepsDoesNotPreventAnIndex() throws SQLException {
        run("CREATE TABLE page (id INT PRIMARY KEY, body TEXT)", "INSERT INTO page VALUES (1, 'short')");
        assertThat(outcome("INSERT INTO page VALUES (2, ?)", INCOMPRESSIBLE)).isEqualTo("#1");
        try (Connection other = postgres.connect()) {
            keepDeletedRows(other);
            run("DELETE FROM page WHERE id = 2", "CREATE INDEX ON page (body)");
        }
        assertThat(outcome("SELECT id FROM page WHERE body = 'short'")).isEqualTo("1");
    }

    @Test
    void aColumnThatWasForbiddenLongValuesTakesThemAfterTheNextStart() throws Exception {
        run("CREATE TABLE page (id INT PRIMARY KEY, body TEXT)");
        byte[] dump = copy.cluster.snapshot();
        stopAndMeddle("ALTER TABLE \"PAGE\" ALTER \"BODY\" SET STORAGE PLAIN");
        startFrom(dump);
        assertThat(outcome("INSERT INTO page VALUES (1, ?)", INCOMPRESSIBLE)).isEqualTo("#1");
    }

    @Test
    void aViewThatKeepsATableFromBeingRebuiltIsGivenAsTheReason() throws Exception {
        byte[] dump = copy.cluster.snapshot();
        stopAndMeddle("ALTER TABLE \"CRATE\" ADD CHECK (TRUE); CREATE VIEW public.report AS SELECT * FROM \"CRATE\"");
        try {
            assertThatThrownBy(() -> startFrom(dump)).hasMessageContainingAll("CRATE", "2BP01");
        } finally {
            stopAndMeddle("DROP VIEW public.report");
        }
        startFrom(dump);
        assertThat(copy.cluster.snapshot()).isEqualTo(dump);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id INT PRIMARY KEY, price NUMERIC(7, 0)",
                "id INT, price NUMERIC(7, 2) PRIMARY KEY",
                "id INT, price NUMERIC(7, 2)",
                "id INT PRIMARY KEY"
            })
    void aTableMadeAgainInAnotherShapeGoesBackToTheCheckpoints(String shape) throws Exception {
        run(
                "CREATE TABLE stock (id INT PRIMARY KEY, price NUMERIC(7, 2))",
                "INSERT INTO stock VALUES (1, 1.25), (2, 1.25)");
        byte[] dump = copy.cluster.snapshot();
        run("DROP TABLE stock", "CREATE TABLE stock (" + shape + ")");
        copy.close();
        startFrom(dump);
        assertThat(copy.cluster.snapshot()).isEqualTo(dump);
    }

    /** The server counts dropped columns against its limit of 1,600, and the other replicas' engines would not refuse. */
    @Test
    void droppedColumnsDoNotPileUpOverRestarts() throws Exception {
        byte[] dump = copy.cluster.snapshot();
        for (int restart = 0; restart < 7; restart++) {
            for (int column = 0; column < 240; column++) {
                run("ALTER TABLE crate ADD COLUMN c" + column + " INT");
            }
            copy.close();
            startFrom(dump);
        }
        assertThat(copy.cluster.snapshot()).isEqualTo(dump);
    }

    @Test
    void moreDifferencesThanOneWriteHoldsAreRepaired() throws Exception {
        run("CREATE TABLE n (i INT PRIMARY KEY)");
        count("n", 10_000);
        byte[] dump = copy.cluster.snapshot();
        run("DELETE FROM n WHERE MOD(i, 2) = 0", "INSERT INTO n SELECT -i FROM n");
        copy.close();
        startFrom(dump);
        assertThat(copy.cluster.snapshot()).isEqualTo(dump);
    }

    private void stopAndMeddle(String meddling) throws SQLException {
        copy.close();
        try (Connection server = postgres.connect();
                Statement statement = server.createStatement()) {
            statement.execute("SET search_path = \"QUORATE\"; " + meddling);
        }
    }

    /** Opens a transaction that sees the rows of this moment. */
    private static void keepDeletedRows(Connection other) throws SQLException {
        try (Statement statement = other.createStatement()) {
            statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
        }
    }

    private void startFrom(byte[] dump) throws IOException, SQLException {
        start(Backend.PORTABLE_ON_POSTGRESQL);
        copy.cluster.service().restore(new ByteArrayInputStream(dump));
    }

    /** The service, and not the database, keeps these, from what it has learnt of the rows. */
    private void assertRulesHold() {
        assertThat(outcome("INSERT INTO crate (id) VALUES (4)")).startsWith("!23505");
        assertThat(outcome("INSERT INTO crate (id, label) VALUES (8, 'kale')")).startsWith("!23505");
        assertThat(outcome("DELETE FROM crate WHERE id = 4")).startsWith("!23503");
        run(
                "INSERT INTO crate (id, label, price) VALUES (9, 'forged', 0.75)",
                "INSERT INTO tally (crate) VALUES (9), (9)");
        assertThat(outcome("SELECT price, COUNT(*) FROM crate JOIN tally ON crate = id WHERE id = 9 GROUP BY price"))
                .isEqualTo("0.75,2");
    }

    /** The server's own marks of which table holds each row, where, and which transaction wrote it. */
    private static List<String> rowVersions(List<String> tables) throws SQLException {
        List<String> versions = new ArrayList<>();
        for (String table : tables) {
            versions.addAll(serverTexts(
                    "SELECT CONCAT_WS(' ', tableoid, ctid, xmin) FROM \"QUORATE\".\"" + table + "\" ORDER BY 1"));
        }
        return versions;
    }

    private static List<String> serverTexts(String query) throws SQLException {
        List<String> texts = new ArrayList<>();
        try (Connection server = postgres.connect();
                Statement statement = server.createStatement()) {
            for (ResultSet rows = statement.executeQuery(query); rows.next(); ) {
                texts.add(rows.getString(1));
            }
        }
        assertThat(texts).isNotEmpty();
        return texts;
    }
}
