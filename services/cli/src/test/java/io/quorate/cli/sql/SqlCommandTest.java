package io.quorate.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.cli.Run;
import io.quorate.cli.TestCluster;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("acceptance")
class SqlCommandTest {
    @TempDir
    static Path scratch;

    private static TestCluster cluster;

    @BeforeAll
    static void start() {
        cluster = new TestCluster(scratch.resolve("cluster"));
        cluster.up("--service", "sql", "--replicas", "1", "--fault-model", "crash")
                .succeeds();
        cluster.run(
                        "sql",
                        "-e",
                        "CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR, price NUMERIC(5, 2))",
                        "-e",
                        "INSERT INTO t VALUES (1, 'a,\"b\"\n\u001B', 1.5), (2, '', NULL), (10, '=é', 100)")
                .succeeds();
    }

    @AfterAll
    static void stop() throws Exception {
        cluster.close();
    }

    @Test
    void rowsPrintInEachForm() {
        String query = "SELECT * FROM t ORDER BY id";
        assertThat(cluster.run("sql", "-e", query).succeeds().out()).isEqualTo("""
                ID | NOTE          |  PRICE
                -- | ------------- | ------
                 1 | a,"b"\\n\\u001b |   1.50
                 2 |               |   NULL
                10 | =é            | 100.00
                (3 rows)
                """);
        assertThat(cluster.run("sql", "--csv", "-e", query).out())
                .isEqualTo("ID,NOTE,PRICE\n1,\"a,\"\"b\"\"\n\u001B\",1.50\n2,\"\",\n10,=é,100.00\n");
        assertThat(cluster.run("sql", "--spreadsheet", "-e", query).out()).contains("10,quorate:text:=é,");
        assertThat(cluster.run("sql", "--json", "-e", query).json()).isEqualTo(Run.parse("""
                {"ok":true,"columns":["ID","NOTE","PRICE"],
                 "rows":[[1,"a,\\"b\\"\\n\\u001b",1.50],[2,"",null],[10,"=é",100.00]]}"""));
    }

    @Test
    void aScriptRunsAsAnEditorSavedItAndStopsAtTheLineOfItsError() throws IOException {
        Path script = scratch.resolve("script.sql");
        String text = "\uFEFF-- it's a script\r\nDROP TABLE IF EXISTS u;\r\nCREATE TABLE u (a VARCHAR);\r\n"
                + "INSERT INTO u VALUES ('é;');\r\n\r\nSELECT a\r\n  FROM FROM;\r\nDROP TABLE u;";
        for (var encoding : List.of(UTF_8, StandardCharsets.UTF_16LE)) {
            Files.writeString(script, text, encoding);
            cluster.run("sql", "-f", script.toString())
                    .fails(2, "line 6 of " + script, "line 7, column 8", "SQLState 42");
            assertThat(cluster.run("sql", "--csv", "-e", "SELECT a FROM u").out())
                    .isEqualTo("A\né;\n");
        }
        Files.writeString(script, "\nSELECT 'é'", StandardCharsets.ISO_8859_1);
        cluster.run("sql", "-f", script.toString()).fails(2, "line 2", "--encoding");
        assertThat(cluster.run("sql", "-f", script.toString(), "--encoding", "latin1")
                        .out())
                .contains("é");
    }

    @Test
    void aTransactionThatAScriptLeavesOpenIsRolledBackAndReported() {
        cluster.runWithInput("BEGIN;\nDELETE FROM t;\n", "sql").fails(2, "rolled back");
        cluster.runWithInput("BEGIN;\nDELETE FROM t;\nSELECT 1 / 0;\nCOMMIT;", "sql")
                .fails(2, "line 3", "22012");
        assertThat(cluster.run("sql", "--csv", "-e", "SELECT COUNT(*) AS n FROM t")
                        .out())
                .isEqualTo("N\n3\n");
    }

    @Test
    void theQuotaIsShownAndSet() {
        assertThat(cluster.run("sql", "quota", "1", "--json")
                        .succeeds()
                        .json()
                        .get("storedBytes")
                        .asLong())
                .isPositive();
        cluster.run("sql", "-e", "INSERT INTO t (id) VALUES (99)").fails(4, "quota", "53100");
        assertThat(cluster.run("sql", "quota", "1GiB").succeeds().out()).contains("quota\t1073741824");
    }

    @Test
    void inJsonEachStatementGetsALine() {
        Run run = cluster.run("sql", "--json", "-e", "UPDATE t SET id = id WHERE id = 1; SELECT * FROM nothing")
                .fails(2, "NOTHING");
        assertThat(run.out().lines().map(line -> Run.parse(line).get("ok").asBoolean()))
                .containsExactly(true, false);
    }

    @Test
    void wrongUsageAndAStoppedClusterHaveTheirExitCodes() throws Exception {
        cluster.run("sql", "--csv", "--json", "-e", "SELECT 1").fails(2, "not both");
        cluster.run("sql", "-f", scratch.resolve("missing.sql").toString()).fails(2, "missing.sql");
        try (TestCluster stopped = new TestCluster(scratch.resolve("stopped"))) {
            stopped.run("init", "--service", "sql", "--base-port", Integer.toString(stopped.basePort))
                    .succeeds();
            stopped.run("sql", "--timeout", "200ms", "-e", "DELETE FROM t").fails(3, "did not run");
        }
    }

    @Test
    void aWrongEncodingRunsNothingOfAnyFileAndAPipeSaysWhatHasRun() throws IOException {
        cluster.run("sql", "-e", "CREATE TABLE w (a VARCHAR)").succeeds();
        byte[] bytes = "INSERT INTO w VALUES ('a');\nINSERT INTO w VALUES ('é');".getBytes(StandardCharsets.ISO_8859_1);
        String good = Files.writeString(scratch.resolve("good.sql"), "INSERT INTO w VALUES ('b')")
                .toString();
        String bad = Files.write(scratch.resolve("bad.sql"), bytes).toString();

        cluster.run("sql", "-f", good, "-f", bad).fails(2, "Nothing was run", "line 2 of " + bad, "windows-1252");
        cluster.run("sql", "-f", good, "-f", bad, "--encoding", "windows-1252").succeeds();
        assertThat(cluster.run("sql", "--csv", "-e", "SELECT a FROM w ORDER BY a")
                        .out())
                .isEqualTo("A\na\nb\né\n");
        cluster.runWithInput(bytes, "sql").fails(2, "earlier statements have run", "line 2");
        cluster.runWithInput("BEGIN;\n\0", "sql").fails(2, "rolled back", "line 2");
    }

    @Test
    void aZeroOutsideQuotesGetsAdviceOnTheEncoding() throws IOException {
        for (var encoding : List.of(StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
            Path script = Files.writeString(scratch.resolve("unmarked.sql"), "SELECT 1;", encoding);
            cluster.run("sql", "-f", script.toString()).fails(2, "zero bytes", "--encoding UTF-16LE");
            cluster.run("sql", "-f", script.toString(), "--encoding", encoding.name())
                    .succeeds();
        }
        assertThat(cluster.runWithInput("SELECT 'a\0b'", "sql").err()).doesNotContain("zero bytes");
    }

    @Test
    void wrongInputGetsAHintThatHelps() {
        cluster.run("sql", "--encoding", "ANSI").fails(2, "'ANSI' is not an encoding", "windows-1252");
        cluster.run("sql", "--timeout", "0", "-e", "SELECT 1").fails(2, "longer than zero.");
        cluster.runWithInput(new byte[] {'\n', 'k', (byte) 0xE9, '\n'}, "shell").fails(2, "Line 2 is not UTF-8.");
    }
}
