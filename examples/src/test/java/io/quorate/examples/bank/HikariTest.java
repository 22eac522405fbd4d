package io.quorate.examples.bank;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class HikariTest {
    /** The pool closes a connection that reports 0A000, the standard's plain state for a refusal. */
    @Test
    void aRefusalCostsNeitherTheConnectionNorItsTransaction() throws SQLException {
        try (BankTestCluster cluster = new BankTestCluster();
                HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(cluster.url);
            pool.setCatalog("unused");
            cluster.run("CREATE TABLE t (id INT PRIMARY KEY)");
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                connection.createStatement().execute("INSERT INTO t VALUES (1)");
                List<ThrowingCallable> refused = List.of(
                        () -> connection.createStatement().execute("SELECT SESSION_ID()"),
                        () -> connection.prepareCall("CALL 1"));
                for (ThrowingCallable call : refused) {
                    assertThatThrownBy(call)
                            .isInstanceOfSatisfying(
                                    SQLFeatureNotSupportedException.class,
                                    e -> assertThat(e.getSQLState()).isEqualTo("0AQ00"));
                    assertThat(connection.isClosed()).isFalse();
                }
                connection.commit();
            }
            assertThat(cluster.read("SELECT id FROM t")).containsExactly("1");
        }
    }

    @Test
    void aDefaultPoolComesThroughALossOfQuorum() throws SQLException {
        try (BankTestCluster cluster = new BankTestCluster();
                HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(cluster.url);
            cluster.run("CREATE TABLE t (id INT PRIMARY KEY)");
            try (Connection connection = pool.getConnection()) {
                assertThat(connection.isValid(60)).isTrue();
                cluster.replicas.stop(0);
                cluster.replicas.stop(1);
                long start = System.nanoTime();
                assertThat(connection.isValid(1)).isFalse();
                // Only that the second counts and not the driver's own 30, with all the room that leaves.
                assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(29));
                connection.setNetworkTimeout(Runnable::run, 500);
                assertThatThrownBy(() -> connection.createStatement().executeQuery("SELECT id FROM t"))
                        .isInstanceOf(SQLTransientConnectionException.class);
                assertThat(connection.isClosed())
                        .as("the pool has let go of it")
                        .isTrue();
            }
            cluster.replicas.startAll();
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                connection.createStatement().execute("INSERT INTO t VALUES (1)");
                connection.commit();
                connection.createStatement().execute("INSERT INTO t VALUES (2)");
            }
            try (Connection connection = pool.getConnection()) {
                assertThat(connection.getAutoCommit()).isTrue();
            }
            assertThat(cluster.read("SELECT id FROM t")).containsExactly("1");
        }
    }
}
