package io.quorate.sql.backends;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.jdbc.QuorateDataSource;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;

/** Statements to which release 1.0.0 gave another answer than the plain engines do, with no error. */
class RightAnswersTest extends BackendFixture {
    private static final String[] PEAKS = {
        "CREATE TABLE peak (id INT PRIMARY KEY, metres INT, code CHAR(4))",
        "INSERT INTO peak VALUES (1, 900, 'lo'), (2, 4100, 'top'), (3, 2500, 'mid')",
        "CREATE VIEW tallest AS SELECT id, code FROM peak ORDER BY metres DESC"
    };

    @ParameterizedTest
    @EnumSource
    void theOrderOfAViewASubqueryOrAWithDecidesWhichRowsAnOuterLimitGives(Backend backend) throws Exception {
        start(backend, PEAKS);
        String sorted = "(SELECT id FROM peak ORDER BY metres DESC)";
        for (int round = 0; round < 2; round++) {
            assertThat(outcome("SELECT id FROM tallest LIMIT 2")).isEqualTo("2|3");
            assertThat(outcome("SELECT id FROM tallest WHERE id <> 2 LIMIT 1")).isEqualTo("3");
            assertThat(outcome("SELECT * FROM " + sorted + " s LIMIT 1 OFFSET 2"))
                    .isEqualTo("1");
            assertThat(outcome("WITH s AS " + sorted + " SELECT id FROM s FETCH FIRST 2 ROWS ONLY"))
                    .isEqualTo("2|3");
            copy.cluster.restart();
        }
    }

    @ParameterizedTest
    @EnumSource
    void anAggregateOfTextsFollowsItsSubquerysOrderOrIsRefused(Backend backend) throws Exception {
        start(backend, PEAKS);
        String joined = outcome("SELECT STRING_AGG(code, '/') FROM (SELECT code FROM peak ORDER BY metres DESC) s");
        if (backend == Backend.H2_DIALECT) {
            assertThat(joined).isEqualTo("top /mid /lo  ");
        } else {
            assertThat(joined).startsWith("!0AQ00");
        }
    }

    /** H2 leaves a CHAR's padding out for a literal without wildcards. PostgreSQL never does. */
    @ParameterizedTest
    @EnumSource
    void likeTreatsACharsPaddingAsPlainH2DoesInBothDialects(Backend backend) throws Exception {
        start(backend, PEAKS);
        assertThat(outcome("SELECT id FROM peak WHERE code LIKE 'lo'")).isEqualTo("1");
        SoftAssertions all = new SoftAssertions();
        try (Connection plain = DriverManager.getConnection("jdbc:h2:mem:");
                Statement statement = plain.createStatement()) {
            for (String sql : PEAKS) {
                statement.execute(sql);
            }
            for (String pattern : List.of("lo", "lo ", "lo  ", "lo%", "lo %", "l_", "l___", "%o", "%p ", "%")) {
                for (String test : List.of("LIKE", "NOT LIKE")) {
                    String query =
                            "SELECT COALESCE(SUM(id * id), 0) FROM peak WHERE code " + test + " '" + pattern + "'";
                    ResultSet right = statement.executeQuery(query);
                    assertThat(right.next()).isTrue();
                    all.assertThat(outcome(query)).as(query).isEqualTo(right.getString(1));
                }
            }
        }
        all.assertAll();
    }

    @ParameterizedTest
    @EnumSource
    void dividingByZeroIsAnErrorAndChangesNothing(Backend backend) throws Exception {
        start(
                backend,
                "CREATE TABLE pot (id INT PRIMARY KEY, money NUMERIC(9, 2), heads INT, CHECK (12 / heads < 50))",
                "INSERT INTO pot VALUES (1, 30, 3), (2, 40, 4)");
        SoftAssertions all = new SoftAssertions();
        for (String sql : List.of(
                "SELECT 7 / 0",
                "SELECT money / (heads - 4) FROM pot",
                "SELECT MOD(heads, heads - 4) FROM pot",
                "SELECT SUM(money / (heads - 4)) FROM pot",
                "SELECT COALESCE(money / (heads - 4), 0) FROM pot",
                "SELECT id FROM pot WHERE money / (heads - 4) > 0",
                "UPDATE pot SET money = money / (heads - 4)",
                "DELETE FROM pot WHERE money / (heads - 4) IS NULL")) {
            all.assertThat(outcome(sql)).as(sql).startsWith("!22012");
        }
        all.assertAll();
        // Plain H2 reports any error in a check as the check's.
        assertThat(outcome("INSERT INTO pot (id, heads) VALUES (3, 0)"))
                .startsWith(backend == Backend.H2_DIALECT ? "!23514" : "!22012");
        assertThat(outcome("SELECT id, money FROM pot ORDER BY id")).isEqualTo("1,30.00|2,40.00");
        assertThat(outcome("SELECT CASE WHEN heads = 4 THEN 0 ELSE 6 / (heads - 4) END FROM pot ORDER BY id"))
                .isEqualTo("-6|0");
        assertThat(outcome("SELECT 6 / NULLIF(heads - 4, 0) FROM pot ORDER BY id"))
                .isEqualTo("-6|null");
    }

    @ParameterizedTest
    @EnumSource
    void theLeastBigintIsAnIntegerAsALiteral(Backend backend) throws Exception {
        start(backend, "CREATE TABLE n (i INT)", "INSERT INTO n VALUES (7)");

        assertThat(outcome("SELECT -9223372036854775808 / i, i / -9223372036854775808 FROM n"))
                .isEqualTo("-1317624576693539401,0");
    }

    @ParameterizedTest
    @EnumSource
    void theLeastOfACharAndAnEqualTextIsOneGroup(Backend backend) throws Exception {
        start(backend, "CREATE TABLE code (c CHAR(4))", "INSERT INTO code VALUES ('a'), ('b')");

        assertThat(outcome("SELECT COUNT(*) FROM code GROUP BY LEAST(c, 'a')")).isEqualTo("2");
    }

    @ParameterizedTest
    @EnumSource
    void theCaseOfLettersBeyondEuropesChangesToo(Backend backend) throws Exception {
        start(
                backend,
                "CREATE TABLE word (w VARCHAR(20))",
                "INSERT INTO word VALUES ('Việt Հայ Әли'), ('λόγος'), ('ｚＡ')");

        assertThat(outcome("SELECT UPPER(w), LOWER(w) FROM word ORDER BY w"))
                .isEqualTo("VIỆT ՀԱՅ ӘЛИ,việt հայ әли|ΛΌΓΟΣ,λόγος|ＺＡ,ｚａ");
        assertThat(outcome("SELECT COUNT(*) FROM word WHERE w ILIKE 'VIỆT%' AND UPPER('ệ') = 'Ệ'"))
                .isEqualTo("1");
    }

    @ParameterizedTest
    @EnumSource
    void halfACharacterInAResultIsRefused(Backend backend) throws Exception {
        start(backend, "CREATE TABLE word (w VARCHAR(20))", "INSERT INTO word VALUES ('a😀b')");

        for (String half : List.of("LEFT(w, 2)", "RIGHT(w, 2)", "SUBSTRING(w, 3, 1)", "LEFT(w, 2) || 'c'")) {
            assertThat(outcome("SELECT " + half + " FROM word")).as(half).startsWith("!22021");
        }
        assertThat(outcome("SELECT LEFT(w, 3), RIGHT(w, 3) FROM word")).isEqualTo("a😀,😀b");
    }

    /** HSQLDB gets a few calls written out, and many as they are. */
    @ParameterizedTest
    @EnumSource
    void changesOfCaseNestAndGroupHoweverManyThereAre(Backend backend) throws Exception {
        start(backend, "CREATE TABLE word (w VARCHAR(20))", "INSERT INTO word VALUES ('Ab)'), ('aB)'), ('(é'), (NULL)");

        String changed = "UPPER(w || LOWER(UPPER(w) || ')'))";
        for (int depth = 0; depth < 4; depth++, changed = "UPPER(LOWER(" + changed + "))") {
            assertThat(outcome("SELECT %1$s, COUNT(*) FROM word GROUP BY %1$s ORDER BY 1".formatted(changed)))
                    .isEqualTo("null,1|(É(É),1|AB)AB)),2");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aChosenCharKeepsItsPaddingWhichDoesNotCountInAnOrder(Backend backend) throws Exception {
        start(
                backend,
                "CREATE TABLE code (id INT, c CHAR(3), s VARCHAR(3))",
                "INSERT INTO code VALUES (1, 'a\tb', 'x'), (2, 'a', 'a')");

        assertThat(outcome("SELECT id FROM code ORDER BY CASE WHEN FALSE THEN s ELSE c END"))
                .isEqualTo("2|1");
        assertThat(outcome("SELECT COALESCE(NULLIF(s, c), c) FROM code WHERE id = 2"))
                .isEqualTo("a  ");
        assertThat(
                        outcome(
                                "SELECT n FROM (SELECT NULL AS n FROM code) x UNION SELECT c FROM code WHERE id = 2 ORDER BY 1"))
                .endsWith("a");
    }

    /** The dialect h2 is left out, since plain H2 gives a bare NUMERIC no fraction. */
    @ParameterizedTest
    @EnumSource(mode = Mode.EXCLUDE, names = "H2_DIALECT")
    void aBareNumericKeepsItsDigits(Backend backend) throws Exception {
        start(
                backend,
                "CREATE TABLE item (id INT PRIMARY KEY, price NUMERIC, tax NUMERIC(6, 4))",
                "INSERT INTO item VALUES (1, 19.99, 0.0825)");
        for (int round = 0; round < 2; round++) {
            assertThat(outcome("SELECT price FROM item")).isEqualTo("19.99");
            assertThat(outcome("SELECT ROUND(tax::numeric, 2) FROM item")).isEqualTo("0.08");
            copy.cluster.restart();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aQuotientHasDigitsEnoughToBeMultipliedAgain(Backend backend) throws Exception {
        start(backend, "CREATE TABLE item (tax NUMERIC(6, 4))", "INSERT INTO item VALUES (0.0825)");
        assertThat(outcome("SELECT ROUND(2.0 / 3 * 6000000, 2)")).isEqualTo("4000000.00");
        assertThat(outcome("SELECT ROUND(tax / 52 * 1000000, 2) FROM item")).isEqualTo("1586.54");
    }

    /** The answers are PostgreSQL's, and H2 has others. */
    @ParameterizedTest
    @EnumSource(mode = Mode.EXCLUDE, names = "H2_DIALECT")
    void thePortableDialectDropsNoPartOfATextOrATime(Backend backend) throws Exception {
        start(
                backend,
                "CREATE TABLE trip (name VARCHAR(9), at TIMESTAMP)",
                "INSERT INTO trip VALUES ('ferry', '2025-07-01 09:30:06.25+03')");
        assertThat(outcome("SELECT at FROM trip")).isEqualTo("2025-07-01 09:30:06.25");
        assertThat(outcome("SELECT LEFT(name, -2), RIGHT(name, -2) FROM trip")).isEqualTo("fer,rry");
        assertThat(new BigDecimal(outcome("SELECT EXTRACT(SECOND FROM at) FROM trip")))
                .isEqualByComparingTo("6.25");
    }

    @ParameterizedTest
    @EnumSource
    void aReadOnlyTransactionSeesOneStateWhateverIsCommittedBetweenItsStatements(Backend backend) throws Exception {
        start(
                backend,
                "CREATE TABLE purse (id INT PRIMARY KEY, coins INT)",
                "INSERT INTO purse VALUES (1, 50), (2, 50)");
        try (Connection reader = new QuorateDataSource(copy.cluster.client("bob")).getConnection();
                Statement statement = reader.createStatement()) {
            reader.setAutoCommit(false);
            reader.setReadOnly(true);
            for (int moved = 0; moved < 5; moved++) {
                assertThat(coins(statement, 1)).isEqualTo(50 - moved);
                run("UPDATE purse SET coins = coins + 2 * id - 3");
                assertThat(coins(statement, 2)).isEqualTo(50 + moved);
                assertThat(coins(statement, 1)).isEqualTo(50 - moved);
                reader.commit();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRealIsFoundByItsOwnDigits(Backend backend) throws Exception {
        start(
                backend,
                "CREATE TABLE dose (id INT PRIMARY KEY, grams REAL, most DOUBLE PRECISION)",
                "INSERT INTO dose VALUES (1, 0.1, 3), (2, 1234.567, 3), (3, NULL, NULL)");
        SoftAssertions all = new SoftAssertions();
        for (String test : List.of(
                "grams IN (0.1, 5)",
                "grams IN (0.1, NULL)",
                "grams IN (most, 0.1, 5)",
                "grams IN (most, '0.1')",
                "grams NOT IN (1234.567, 5)",
                "grams = '0.1'",
                "grams <= '0.1'",
                "grams = '0.100000001'",
                "(grams, id) = ('0.1', 1)",
                "CASE grams WHEN '0.1' THEN TRUE END",
                "id = 1 AND '0.1' IN (SELECT grams FROM dose)")) {
            all.assertThat(outcome("SELECT id FROM dose WHERE " + test))
                    .as(test)
                    .isEqualTo("1");
        }
        all.assertThat(outcome("SELECT COALESCE(grams, '0.3') FROM dose ORDER BY id"))
                .isEqualTo("0.1|1234.567|0.3");
        all.assertThat(outcome("SELECT COALESCE(grams, most, '0.3') FROM dose WHERE id = 3"))
                .isEqualTo("0.3");
        all.assertThat(outcome("SELECT id FROM dose WHERE grams IN (0.05 * 2, 5)"))
                .matches("1|!0AQ00.*");
        all.assertThat(outcome("SELECT COALESCE(grams, '0.3', 0) FROM dose WHERE id = 3"))
                .isEqualTo("0.3");
        String bound = "SELECT id FROM dose WHERE grams IN (?, 5)";
        all.assertThat(outcome(bound, new BigDecimal("0.1"))).isEqualTo("1");
        all.assertThat(outcome(bound, new BigDecimal("0.2"))).isEmpty();
        all.assertAll();
    }

    @ParameterizedTest
    @EnumSource(mode = Mode.EXCLUDE, names = "H2_DIALECT")
    void aCountThatIsNullIsNotTakenForZero(Backend backend) throws Exception {
        start(backend, PEAKS);
        assertThat(outcome("SELECT ROUND(metres / 7.0, NULL) IS NULL FROM peak WHERE id = 1"))
                .isEqualTo("TRUE");
        assertThat(outcome("SELECT DATEADD(DAY, NULL, DATE '2024-01-01') IS NULL"))
                .isEqualTo("TRUE");
        String first = "SELECT id FROM peak ORDER BY id LIMIT ?";
        assertThat(copy.attempt(first, Collections.singletonList(null), false)).isEqualTo("1|2|3");
        assertThat(outcome(first, 0)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aTextIsNotRoundedToAnInteger(Backend backend) throws Exception {
        start(backend, PEAKS);
        assertThat(outcome("SELECT CAST('2.5' AS INT)")).startsWith("!22018");
        assertThat(outcome("SELECT id FROM peak LIMIT ?", "2.5")).startsWith("!22018");
        assertThat(outcome("UPDATE peak SET metres = '2.5'")).startsWith("!22018");
        assertThat(outcome("INSERT INTO peak VALUES (4, ?, '')", "2.5")).startsWith("!22018");
        run("UPDATE peak SET metres = ' 25' WHERE id = 1", "UPDATE peak SET metres = 2.5 WHERE id = 2");
        assertThat(outcome("SELECT metres FROM peak ORDER BY id")).isEqualTo("25|3|2500");
    }

    private static int coins(Statement statement, int purse) throws SQLException {
        ResultSet row = statement.executeQuery("SELECT coins FROM purse WHERE id = " + purse);
        assertThat(row.next()).isTrue();
        return row.getInt(1);
    }

    @ParameterizedTest
    @EnumSource
    void anOuterConditionComesAfterTheLimitOfAUnion(Backend backend) throws Exception {
        start(backend, "CREATE TABLE n (i INT PRIMARY KEY)", "INSERT INTO n VALUES (1), (2), (3), (4)");
        for (String rest : List.of(
                "UNION ALL SELECT i FROM n ORDER BY 1 LIMIT 2",
                "UNION ALL SELECT i FROM n ORDER BY 1 LIMIT 1",
                "UNION SELECT i FROM n ORDER BY 1 LIMIT 2",
                "EXCEPT SELECT 0 ORDER BY 1 DESC OFFSET 2 ROWS")) {
            String first = "(SELECT i FROM n " + rest + ")";
            assertThat(outcome("SELECT COUNT(*) FROM " + first + " x WHERE i >= 3"))
                    .as(rest)
                    .isEqualTo("0");
            assertThat(outcome("SELECT COUNT(*) FROM (" + first + " UNION ALL SELECT 3) x WHERE i >= 3"))
                    .as(rest)
                    .isEqualTo("1");
        }
    }
}
