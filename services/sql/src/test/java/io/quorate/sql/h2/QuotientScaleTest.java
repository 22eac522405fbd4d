package io.quorate.sql.h2;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.sql.SqlService;
import io.quorate.sql.TextConnection;
import io.quorate.testkit.SoloCluster;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** H2 would give 50,000 places to a quotient of a parameter, a NULL or a text. */
class QuotientScaleTest {
    private final SoloCluster<SqlService> cluster = SoloCluster.of(SqlService::new);
    private final TextConnection caller = new TextConnection(cluster.client("ada"));

    @BeforeEach
    void fill() {
        caller.run("CREATE TABLE item (id INT PRIMARY KEY, price DECIMAL(9, 2), label VARCHAR(9))");
        caller.run("INSERT INTO item VALUES "
                + IntStream.rangeClosed(1, 1000)
                        .mapToObj(id -> "(" + id + ", 7, '10')")
                        .collect(Collectors.joining(", ")));
    }

    @AfterEach
    void close() throws SQLException {
        caller.close();
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "price / ?",
                "? / price",
                "(price + ?) / 3",
                "-? / 7",
                "ROUND(?, 2) / 7",
                "AVG(price * ?) / 11",
                "COALESCE(price + NULL, ?) / 7"
            })
    void aQuotientOfAParameterHasHundredsOfPlacesAtMost(String quotient) {
        for (Object parameter : List.of(3, new BigDecimal("3.25"))) {
            assertThat(caller.run("SELECT " + quotient + " FROM item WHERE id = 1", parameter))
                    .hasSizeBetween(20, 1000);
        }
    }

    @Test
    void everyRowCanBeDividedByAParameter() {
        assertThat(caller.run("UPDATE item SET price = price / ? WHERE label LIKE ?", new BigDecimal("3.5"), "1%"))
                .isEqualTo("#1000");
        assertThat(caller.run("SELECT DISTINCT price FROM item")).isEqualTo("2");
    }

    @Test
    void aParameterKeepsItsDigitsInArithmetic() {
        String tiny = "0." + "0".repeat(60) + "3";
        assertThat(caller.run(
                        "SELECT id * ?, CAST(price * ? AS VARCHAR), ? / ?, 7 / ?, ? / 3.0 FROM item WHERE id = 2",
                        new BigDecimal("19.99"),
                        2,
                        1,
                        2,
                        2,
                        new BigDecimal(tiny)))
                .isEqualTo("39.98,14.00,0.5,3," + tiny.replace('3', '1'));
    }

    @ParameterizedTest
    @ValueSource(strings = {"label / price", "COALESCE(label, price) / 3", "AVG(label * price)"})
    void quotientsOfATextAreChargedWhatTheyCost(String quotient) {
        assertThat(caller.run("SELECT " + quotient + " > 1 FROM item WHERE id = 1"))
                .isEqualTo("TRUE");
        assertThat(caller.attempt("SELECT " + quotient + " FROM item WHERE label IS NULL GROUP BY id"))
                .startsWith("!54001");
    }

    @Test
    void soAreThoseInAFormula() {
        assertThat(caller.attempt("ALTER TABLE item ADD CHECK (label / price > 0)"))
                .startsWith("!54001");
        caller.run("CREATE TABLE checked (label VARCHAR(9) CHECK (label / 3.0 > 0))");
        assertThat(caller.run("INSERT INTO checked VALUES ('1')")).isEqualTo("#1");
        assertThat(caller.attempt("INSERT INTO checked SELECT label FROM item WHERE price = 0"))
                .startsWith("!54001");
    }
}
