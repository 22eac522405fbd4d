package io.quorate.sql.backends;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Trailing spaces do not count against a CHAR, so an index on a VARCHAR is not in the order that such a search expects. */
class CharSearchTest extends BackendFixture {
    @ParameterizedTest
    @CsvSource({"H2_DIALECT, 's, n'", "H2_DIALECT, 's DESC, n'", "H2_DIALECT, 'n, s'", "PORTABLE_ON_POSTGRESQL, 's, n'"
    })
    void anIndexChangesNoAnswer(Backend backend, String keys) throws Exception {
        start(
                backend,
                "CREATE TABLE sought (id INT PRIMARY KEY, c CHAR(4), n INT)",
                "CREATE TABLE scanned (id INT PRIMARY KEY, s VARCHAR(4), n INT)",
                "CREATE TABLE indexed (id INT PRIMARY KEY, s VARCHAR(4), n INT)",
                "CREATE INDEX by_s ON indexed (" + keys + ")");
        Random random = new Random(1);
        for (int id = 0; id < 160; id++) {
            String text = random.ints(random.nextInt(5), 0, 4)
                    .mapToObj(i -> " \t!a".substring(i, i + 1))
                    .collect(Collectors.joining());
            String table = id < 40 ? "sought" : "scanned";
            assertThat(outcome("INSERT INTO " + table + " VALUES (?, ?, ?)", id, text, random.nextInt(3)))
                    .isEqualTo("#1");
        }
        run("INSERT INTO indexed SELECT * FROM scanned");

        SoftAssertions all = new SoftAssertions();
        for (String test : List.of(
                "t.s = k.c",
                "t.s = k.c AND t.n = k.n",
                "t.s >= k.c AND t.n = k.n",
                "t.s <= k.c",
                "t.s BETWEEN k.c AND 'a'",
                "(t.s, t.n) IN ((k.c, 1), (k.c, 2))",
                "t.s IN (k.c, CAST('a' AS CHAR(2)))")) {
            String query = "SELECT k.id, t.id FROM sought k LEFT JOIN %s t ON " + test + " ORDER BY 1, 2";
            all.assertThat(outcome(query.formatted("indexed")))
                    .as(test)
                    .startsWith("0")
                    .isEqualTo(outcome(query.formatted("scanned")));
        }
        all.assertThat(outcome("SELECT id FROM indexed WHERE s IN (SELECT c FROM sought) ORDER BY 1"))
                .isEqualTo(outcome("SELECT DISTINCT t.id FROM sought k JOIN scanned t ON t.s = k.c ORDER BY 1"));
        all.assertAll();
    }

    /** Reading the whole index on the text for each row would pass the limit on steps. */
    @Test
    void aListThatCannotUseItsIndexLeavesTheSearchToAnother() throws Exception {
        start(Backend.H2_DIALECT, "CREATE TABLE n (i INT PRIMARY KEY)");
        count("n", 20_000);
        run(
                "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9) UNIQUE, c CHAR(9))",
                "INSERT INTO t SELECT i, i, i FROM n");

        assertThat(outcome("SELECT COUNT(b.id) FROM t a LEFT JOIN t b"
                        + " ON b.s IN (a.c, 'x') AND b.id BETWEEN a.id AND a.id + 1"))
                .isEqualTo("20000");
    }
}
