package io.quorate.benchmarks.tpcc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.benchmarks.tpcc.data.TpccConnection;
import io.quorate.benchmarks.tpcc.data.TpccDatabase;
import io.quorate.benchmarks.tpcc.data.TpccLoader;
import io.quorate.benchmarks.tpcc.data.TpccRow;
import io.quorate.benchmarks.tpcc.data.TpccScale;
import io.quorate.benchmarks.tpcc.data.WorkerThreads;
import io.quorate.benchmarks.tpcc.transactions.TpccTerminal;
import io.quorate.benchmarks.tpcc.transactions.TpccTransactionKind;
import io.quorate.benchmarks.tpcc.transactions.TransactionCounts;
import io.quorate.benchmarks.tpcc.transactions.TransactionMix;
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
    private static final TpccScale SCALE = TpccScale.of(2, 100);
    private static final TpccDatabase H2 =
            () -> DriverManager.getConnection("jdbc:h2:mem:tpcc;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=60000");
    private static final TransactionCounts TALLY = new TransactionCounts();

    @BeforeAll
    static void loadAndRun() throws Exception {
        TpccLoader.load(H2, SCALE, progress -> {});
        try (WorkerThreads workers = new WorkerThreads(4, (number, stopped) -> {
            try (TpccTerminal terminal = new TpccTerminal(H2, SCALE, number)) {
                for (int i = 0; i < 150; i++) {
                    terminal.next(TransactionMix.STANDARD, TALLY);
                }
            }
        })) {
            workers.join();
        }
    }

    @AfterAll
    static void drop() throws SQLException {
        try (TpccConnection session = new TpccConnection(H2)) {
            session.update("SHUTDOWN");
        }
    }

    @Test
    void allFiveTransactionsLeaveTheDatabaseConsistent() throws SQLException {
        assertThat(TpccTransactionKind.values()).allMatch(kind -> TALLY.of(kind).committed() > 0);
        assertThat(TALLY.of(TpccTransactionKind.NEW_ORDER).committed())
                .isLessThan(TALLY.of(TpccTransactionKind.NEW_ORDER).completed());
        assertThat(TALLY.all().aborted()).as("deadlocks").isZero();
        assertThat(TpccConsistencyCheck.violations(H2, SCALE, TALLY)).isEmpty();
    }

    @Test
    void stockFollowsTheOrders() throws SQLException {
        try (TpccConnection session = new TpccConnection(H2)) {
            TpccRow stock = session.one(
                    "SELECT SUM(s_ytd), SUM(s_order_cnt), SUM(s_remote_cnt), MIN(s_quantity), MAX(s_quantity) FROM stock");
            TpccRow lines = session.one(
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
        assertThat(TpccConsistencyCheck.violations(() -> connection, SCALE, TALLY))
                .containsOnlyKeys(conditions.split(" ", -1));
    }

    @Test
    void aLostCommitIsFound() throws SQLException {
        TransactionCounts claimed = TALLY.copy();
        claimed.completed(TpccTransactionKind.NEW_ORDER, true, 0);
        assertThat(TpccConsistencyCheck.violations(H2, SCALE, claimed)).containsOnlyKeys("commits");
    }

    @Test
    void anAbortIsCountedAndRunAgain() throws SQLException {
        TransactionCounts tally = new TransactionCounts();
        try (TpccTerminal terminal = new TpccTerminal(failingFirstCommit("40001"), SCALE, 0)) {
            terminal.next(TransactionMix.STANDARD, tally);
        }
        assertThat(tally.all().committed()).isOne();
        assertThat(tally.all().abortRate()).isEqualTo(0.5);
    }

    @Test
    void anUnknownOutcomeEndsTheRun() throws SQLException {
        try (TpccTerminal terminal = new TpccTerminal(failingFirstCommit("08007"), SCALE, 0)) {
            assertThatThrownBy(() -> terminal.next(TransactionMix.STANDARD, new TransactionCounts()))
                    .hasMessageContaining("Attempt 1 ");
        }
    }

    @ParameterizedTest
    @CsvSource({"STANDARD, 45 43 4 4 4", "REPORT, 27 21 25 2 25"})
    void theMixesHaveTheirShares(TransactionMix mix, String shares) {
        assertThat(Stream.of(TpccTransactionKind.values())
                        .map(kind -> String.valueOf(IntStream.rangeClosed(1, 100)
                                .filter(roll -> mix.pick(roll) == kind)
                                .count())))
                .containsExactly(shares.split(" ", -1));
    }

    /** Later commits do nothing, so that the shared database stays as it is. */
    private static TpccDatabase failingFirstCommit(String state) throws SQLException {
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
