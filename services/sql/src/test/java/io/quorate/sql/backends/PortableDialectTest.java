package io.quorate.sql.backends;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.jdbc.QuorateDataSource;
import io.quorate.sql.differential.EngineCopies;
import io.quorate.sql.differential.GeneratedValues;
import io.quorate.sql.differential.StatementGenerator;
import io.quorate.testkit.postgres.PostgresServer;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("acceptance")
class PortableDialectTest {
    private static PostgresServer postgres;

    @BeforeAll
    static void start() throws Exception {
        postgres = EngineCopies.startPostgres();
    }

    @AfterAll
    static void stop() throws IOException {
        if (postgres != null) {
            postgres.close();
        }
    }

    @Test
    void eachStatementMeansWhatTheManualSaysOnEveryEngineAndAfterARestore() throws Exception {
        SoftAssertions all = new SoftAssertions();
        try (EngineCopies engines = new EngineCopies(postgres)) {
            for (String line : script()) {
                String[] parts = line.split(" => ?", -1);
                engines.attempt(parts[0], List.of(), false).forEach((engine, outcome) -> {
                    var that = all.assertThat(outcome).as("%s: %.200s", engine, line);
                    if (parts.length == 1 || parts[1].startsWith("!")) {
                        that.startsWith(parts.length == 1 ? "#" : parts[1]);
                    } else {
                        that.isEqualTo(parts[1]);
                    }
                });
                if (line.startsWith("update team") || line.startsWith("create table wide")) {
                    engines.copies.forEach(copy -> copy.cluster.restart());
                }
            }
            all.assertAll();
            engines.assertSameDumps("at the end");
        }
    }

    @Test
    void parametersOfEveryClassComeBackAlikeAndTextThatNoEngineHoldsIsRefused() throws Exception {
        try (EngineCopies engines = new EngineCopies(postgres)) {
            engines.attempt("CREATE TABLE t (" + GeneratedValues.COLUMNS + ")", List.of(), false);
            List<Object> row = Arrays.asList(
                    1,
                    "2",
                    3L,
                    new BigDecimal("1.005"),
                    0.1,
                    -0.0,
                    0.1f,
                    "\uFFFF\uE000",
                    "c ",
                    true,
                    LocalDate.of(2024, 3, 31),
                    LocalDateTime.of(2024, 3, 31, 2, 30),
                    OffsetDateTime.parse("2024-03-31T02:30:00.0005+02:00"),
                    LocalTime.MAX,
                    new byte[] {-1, 0},
                    new UUID(-1, 1));

            assertThat(engines.attempt("INSERT INTO t VALUES (?" + ", ?".repeat(15) + ")", row, false)
                            .values())
                    .containsOnly("#1");
            assertThat(engines.attempt(
                                    "SELECT * FROM t WHERE u = ? AND d > ?",
                                    List.of(new UUID(-1, 1).toString(), 1),
                                    false)
                            .values())
                    .containsOnly(
                            "1,2,3,1.01,0.1000000000,0.0,0.1,\uFFFF\uE000,c   ,TRUE,2024-03-31,2024-03-31 02:30:00,2024-03-31 00:30:00.001+00,23:59:59.999999,ff00,ffffffff-ffff-ffff-0000-000000000001");
            assertThat(engines.attempt("SELECT i FROM t WHERE s = ?", List.of("a\0"), false)
                            .values())
                    .allMatch(outcome -> outcome.startsWith("!22021"));
            assertThat(engines.attempt("UPDATE t SET f = ?", List.of(Double.NaN), false)
                            .values())
                    .allMatch(outcome -> outcome.startsWith("!22003"));
        }
    }

    @Test
    void manyRowsOfEveryTypeAreWrittenAndLookedUpTogetherAsTheyAreOneByOne() throws Exception {
        try (EngineCopies engines = new EngineCopies(postgres)) {
            engines.attempt("CREATE TABLE one (" + GeneratedValues.COLUMNS + ")", List.of(), false);
            engines.attempt(
                    "CREATE TABLE many (id INT PRIMARY KEY, " + GeneratedValues.COLUMNS + ")", List.of(), false);
            StatementGenerator statements = new StatementGenerator(1, false);
            for (int i = 0; i < 60; i++) {
                engines.attempt(statements.insert().replaceFirst("INTO \\w", "INTO one"), List.of(), false);
            }
            engines.attempt("CREATE SEQUENCE s", List.of(), false);
            String columns = Stream.of(GeneratedValues.values())
                    .flatMap(kind -> kind.columns.stream())
                    .collect(Collectors.joining(", "));
            engines.attempt("INSERT INTO many SELECT NEXT VALUE FOR s, " + columns + " FROM one", List.of(), false);
            assertThat(engines.attempt("SELECT " + columns + " FROM many", List.of(), false))
                    .isEqualTo(engines.attempt("SELECT * FROM one", List.of(), false));

            for (ServiceCopy copy : engines.copies) {
                copy.connection.setAutoCommit(false);
                try (PreparedStatement update = copy.connection.prepareStatement(
                        "UPDATE many SET n = COALESCE(k, 0) + id, k = COALESCE(k, 0) + ?, s = ? WHERE id = ?")) {
                    // The first round leaves a translation for the second. Some keys repeat, and some are missing.
                    for (int round = 0; round < 2; round++) {
                        for (int id : new int[] {1, 2, 3, 2, 999, 4, 1}) {
                            update.setInt(1, 1);
                            update.setString(2, "😀\",\\{");
                            update.setInt(3, id);
                            update.addBatch();
                        }
                        assertThat(update.executeBatch()).containsExactly(1, 1, 1, 1, 0, 1, 1);
                        copy.connection.commit();
                    }
                }
                for (int id = 11; id < 30; id++) {
                    String before = copy.attempt("SELECT " + columns + " FROM many WHERE id = ?", List.of(id), true);
                    copy.attempt("UPDATE many SET i = i WHERE id = ?", List.of(id), false);
                    assertThat(copy.attempt("SELECT " + columns + " FROM many WHERE id = ?", List.of(id), true))
                            .as(copy.engine)
                            .isEqualTo(before);
                }
                copy.connection.setAutoCommit(true);
            }
            engines.attempt("DELETE FROM many WHERE id > 10", List.of(), false);
            assertThat(engines.attempt("SELECT COUNT(*) FROM many", List.of(), false)
                            .values())
                    .containsOnly("10");
            engines.assertSameDumps("after the batches");
        }
    }

    @Test
    void aTransactionSeesItsOwnRowsThroughAnyPartOfTheirKeyAndNoneThatAConditionExcludes() throws Exception {
        String[][] steps = {
            {"CREATE TABLE t (a INT, b VARCHAR(4), c INT, v INT UNIQUE, PRIMARY KEY (a, b, c))", "#0"},
            {"INSERT INTO t VALUES (1, 'x', 1, 10), (2, 'x', 1, 20)", "#2"},
            {"BEGIN", "#0"},
            {"UPDATE t SET v = 11 WHERE a = 1 AND b = 'x' AND c = 1", "#1"},
            {"SELECT v, a FROM t WHERE c = 1 AND 'x' = b AND a = 1 FOR UPDATE", "11,1"},
            {"SELECT v + 1 FROM t WHERE a = 1 AND b = 'x' AND c = 1", "12"},
            {"SELECT COUNT(v) FROM t WHERE a = 1 AND b = 'x' AND c = 1", "1"},
            {"SELECT v FROM t WHERE a = 1 AND b = 'x' AND c = 1 AND v = 10", ""},
            {"SELECT v FROM t WHERE a = 1 AND b = 'x' AND c = 1 AND c = 2", ""},
            {"SELECT v FROM t WHERE (a = 1 AND v = 10) AND b = 'x' AND c = 1", ""},
            {"SELECT v FROM t WHERE a = 1 AND b = 'x' AND c = 1 OFFSET 1 ROWS", ""},
            {"SELECT v FROM t WHERE a = 2", "20"},
            {"SELECT v FROM t WHERE a = 1 AND c = 1", "11"},
            {"DELETE FROM t WHERE a = 2 AND b = 'x' AND c = 1", "#1"},
            {"SELECT v FROM t WHERE b = 'x'", "11"},
            {"INSERT INTO t VALUES (2, 'y', 1, 21)", "#1"},
            {"SELECT v FROM t WHERE a = 2 AND b = 'y'", "21"},
            {"INSERT INTO t VALUES (3, 'y', 1, 21)", "!23505"},
            {"COMMIT", "#0"},
            {"INSERT INTO t VALUES (2, 'y', 1, 22)", "!23505"},
            {"INSERT INTO t VALUES (3, 'y', 1, 21)", "!23505"}
        };
        try (EngineCopies engines = new EngineCopies(postgres)) {
            for (String[] step : steps) {
                assertThat(engines.attempt(step[0], List.of(), false).values())
                        .as(step[0])
                        .map(outcome -> outcome.replaceFirst(" .*", ""))
                        .containsOnly(step[1]);
            }
        }
    }

    @Test
    void moreTransactionsThanConnectionsEachSeeTheirOwnChangesAndAllCommit() throws Exception {
        try (EngineCopies engines = new EngineCopies(postgres)) {
            engines.attempt("CREATE TABLE t (id INT PRIMARY KEY, owner INT)", List.of(), false);
            for (ServiceCopy copy : engines.copies) {
                List<Connection> open = new ArrayList<>();
                for (int i = 0; i < 20; i++) {
                    open.add(new QuorateDataSource(copy.cluster.client("ada")).getConnection());
                    open.get(i).setAutoCommit(false);
                }
                for (int round = 1; round <= 3; round++) {
                    for (int i = 0; i < open.size(); i++) {
                        try (Statement statement = open.get(i).createStatement()) {
                            statement.execute("INSERT INTO t VALUES (" + (10 * i + round) + ", " + i + ")");
                            ResultSet own = statement.executeQuery("SELECT COUNT(*) FROM t WHERE owner = " + i);
                            assertThat(own.next() ? own.getInt(1) : 0)
                                    .as(copy.engine)
                                    .isEqualTo(round);
                        }
                    }
                }
                for (Connection connection : open) {
                    connection.commit();
                    connection.close();
                }
            }
            assertThat(engines.attempt("SELECT COUNT(*) FROM t", List.of(), false)
                            .values())
                    .containsOnly("60");
        }
    }

    private static List<String> script() throws IOException {
        try (InputStream in = PortableDialectTest.class.getResourceAsStream("portable.sql")) {
            return new String(in.readAllBytes(), UTF_8)
                    .replace("{2100}", "y".repeat(2100))
                    .replace("{digits}", "(values 0, 1, 2, 3, 4, 5, 6, 7, 8, 9)")
                    .replace("{30 cases}", "case when id > 0 then 1 else ".repeat(30) + "0" + " end".repeat(30))
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("--"))
                    .toList();
        }
    }
}
