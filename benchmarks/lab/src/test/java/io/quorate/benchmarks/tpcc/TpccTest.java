package io.quorate.benchmarks.tpcc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A hundredth of two warehouses on plain H2, on which four terminals have run. */
class TpccTest {
    private static final Scale SCALE = Scale.of(2, 100);
    private static final Database H2 =
            () -> DriverManager.getConnection("jdbc:h2:mem:tpcc;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=60000");
    private static final Tally TALLY = new Tally();

    @BeforeAll
    static void loadAndRun() throws Exception {
        Loader.load(H2, SCALE, progress -> {});
        try (Crew crew = new Crew(4, (number, stopped) -> {
            try (Terminal terminal = new Terminal(H2, SCALE, number)) {
                for (int i = 0; i < 150; i++) {
                    terminal.next(Mix.STANDARD, TALLY);
                }
            }
        })) {
            crew.join();
        }
    }

    @AfterAll
    static void drop() throws SQLException {
        try (Session session = new Session(H2)) {
            session.update("SHUTDOWN");
        }
    }

    @Test
    void allFiveTransactionsLeaveTheDatabaseConsistent() throws SQLException {
        assertThat(Kind.values()).allMatch(kind -> TALLY.of(kind).committed() > 0);
        assertThat(TALLY.of(Kind.NEW_ORDER).committed())
                .isLessThan(TALLY.of(Kind.NEW_ORDER).completed());
        assertThat(TALLY.all().aborted()).as("deadlocks").isZero();
        assertThat(Consistency.violations(H2, SCALE, TALLY)).isEmpty();
    }

    @Test
    void stockFollowsTheOrders() throws SQLException {
        try (Session session = new Session(H2)) {
            Row stock = session.one(
                    "SELECT SUM(s_ytd), SUM(s_order_cnt), SUM(s_remote_cnt), MIN(s_quantity), MAX(s_quantity) FROM stock");
            Row lines = session.one(
                    "SELECT SUM(ol_quantity), COUNT(*), COUNT(NULLIF(ol_supply_w_id, ol_w_id)) FROM order_line WHERE ol_o_id > ?",
                    SCALE.customers());
            for (int column = 1; column <= 3; column++) {
                assertThat(stock.integer(column)).isPositive().isEqualTo(lines.integer(column));
            }
            assertThat(List.of(stock.integer(4), stock.integer(5))).containsExactly(10, 100);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 8         | UPDATE warehouse SET w_ytd = w_ytd + 0.01 WHERE w_id = 2
            1 9         | UPDATE district SET d_ytd = d_ytd + 0.01 WHERE d_w_id = 2 AND d_id = 10
            2           | UPDATE district SET d_next_o_id = d_next_o_id + 1 WHERE d_w_id = 2 AND d_id = 10
            3 5 11      | INSERT INTO new_order VALUES (2, 10, -1), (2, 10, 1)
            4 6         | UPDATE orders SET o_ol_cnt = o_ol_cnt + 1 WHERE o_w_id = 2 AND o_d_id = 10 AND o_id = 1
            5 7         | UPDATE orders SET o_carrier_id = NULL WHERE o_w_id = 2 AND o_d_id = 10 AND o_id = 1
            6           | UPDATE orders SET o_ol_cnt = o_ol_cnt + o_id - 2 WHERE o_id <= 3
            7           | UPDATE order_line SET ol_delivery_d = NULL WHERE ol_o_id = 1 AND ol_number = 1
            8 9         | UPDATE history SET h_w_id = 1 WHERE h_c_id = 1
            9           | UPDATE history SET h_d_id = 1 WHERE h_c_id = 1
            10          | UPDATE customer SET c_balance = c_balance + 1, c_ytd_payment = c_ytd_payment - 1 WHERE c_id = 1
            10 12       | UPDATE order_line SET ol_amount = 0.01 WHERE ol_o_id = 1 AND ol_number = 1
            11          | UPDATE customer SET c_delivery_cnt = c_delivery_cnt + 1 WHERE c_id = 1
            12          | UPDATE customer SET c_ytd_payment = c_ytd_payment + 0.01 WHERE c_id = 1
            commits     | INSERT INTO history VALUES (1, 1, 1, 0, 1, 1, NULL, 0, '')
            """)
    void eachConditionFailsOnADatabaseThatBreaksIt(String conditions, String damage) throws SQLException {
        // The check shares the damage's transaction, which its closing of the connection rolls back.
        Connection connection = H2.connect();
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.execute(damage);
        }
        assertThat(Consistency.violations(() -> connection, SCALE, TALLY)).containsOnlyKeys(conditions.split(" ", -1));
    }

    @Test
    void aLostCommitIsFound() throws SQLException {
        Tally claimed = TALLY.copy();
        claimed.completed(Kind.NEW_ORDER, true, 0);
        assertThat(Consistency.violations(H2, SCALE, claimed)).containsOnlyKeys("commits");
    }

    @Test
    void anAbortIsCountedAndRunAgain() throws SQLException {
        Tally tally = new Tally();
        try (Terminal terminal = new Terminal(failingFirstCommit("40001"), SCALE, 0)) {
            terminal.next(Mix.STANDARD, tally);
        }
        assertThat(tally.all().committed()).isOne();
        assertThat(tally.all().abortRate()).isEqualTo(0.5);
    }

    @Test
    void anUnknownOutcomeEndsTheRun() throws SQLException {
        try (Terminal terminal = new Terminal(failingFirstCommit("08007"), SCALE, 0)) {
            assertThatThrownBy(() -> terminal.next(Mix.STANDARD, new Tally())).hasMessageContaining("Attempt 1 ");
        }
    }

    @ParameterizedTest
    @CsvSource({"STANDARD, 45 43 4 4 4", "REPORT, 27 21 25 2 25"})
    void theMixesHaveTheirShares(Mix mix, String shares) {
        assertThat(Stream.of(Kind.values())
                        .map(kind -> String.valueOf(IntStream.rangeClosed(1, 100)
                                .filter(roll -> mix.pick(roll) == kind)
                                .count())))
                .containsExactly(shares.split(" ", -1));
    }

    /** Later commits do nothing, so that the shared database stays as it is. */
    private static Database failingFirstCommit(String state) throws SQLException {
        Connection real = H2.connect();
        AtomicBoolean failed = new AtomicBoolean();
        return () -> (Connection) java.lang.reflect.Proxy.newProxyInstance(
                TpccTest.class.getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    if (!method.getName().equals("commit")) {
                        return method.invoke(real, arguments);
                    }
                    if (!failed.getAndSet(true)) {
                        throw new SQLException("planted", state);
                    }
                    return null;
                });
    }
}
