package io.quorate.sql.driver;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.UnavailableException;
import io.quorate.jdbc.protocol.SqlReply;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DriverTransactionsTest extends DriverFixture {
    @Test
    void changesShowOnlyAtCommitAndLeavingManualModeCommits() throws SQLException {
        failsWith("25000", connection::commit);
        failsWith("25000", connection::rollback);
        connection.setAutoCommit(false);
        run("UPDATE t SET n = 0");
        assertThat(read("SELECT n FROM t")).containsExactly("0", "0");
        assertThat(committed("SELECT n FROM t")).containsExactly("10", "20");
        connection.rollback();
        run("DELETE FROM t WHERE id = 1");
        connection.setAutoCommit(false);
        assertThat(committed("SELECT n FROM t")).containsExactly("10", "20");
        connection.setAutoCommit(true);
        assertThat(committed("SELECT n FROM t")).containsExactly("20");
    }

    @Test
    void closingRollsBack() throws SQLException {
        connection.setAutoCommit(false);
        Statement statement = connection.createStatement();
        statement.execute("DELETE FROM t");
        connection.close();
        assertThat(statement.isClosed()).isTrue();
        assertThat(connection.isValid(1)).isFalse();
        failsWith("08003", connection::commit);
        assertThat(committed("SELECT n FROM t")).hasSize(2);
    }

    @Test
    void savepointsNestAndAFailedStatementLeavesTheTransactionUsable() throws SQLException {
        connection.setAutoCommit(false);
        Savepoint first = connection.setSavepoint();
        run("INSERT INTO t VALUES (3, 30)");
        Savepoint outer = connection.setSavepoint("outer");
        run("INSERT INTO t VALUES (4, 40)");
        Savepoint inner = connection.setSavepoint();
        assertThat((Throwable) failsWith("23505", () -> run("INSERT INTO t VALUES (5, 0), (1, 0)")))
                .isInstanceOf(SQLIntegrityConstraintViolationException.class);
        connection.rollback(outer);
        failsWith("3B001", () -> connection.rollback(inner));
        run("INSERT INTO t VALUES (6, 60)");
        connection.rollback(outer);
        connection.releaseSavepoint(outer);
        failsWith("3B001", () -> connection.rollback(outer));
        connection.commit();
        failsWith("3B001", () -> connection.rollback(first));
        assertThat(committed("SELECT id FROM t")).containsExactly("1", "2", "3");
    }

    @Test
    void transactionsCanBeWrittenInSql() throws SQLException {
        for (String sql :
                List.of("BEGIN", "DELETE FROM t WHERE id = 1", "SAVEPOINT a", "DELETE FROM t", "ROLLBACK TO a")) {
            run(sql);
        }
        failsWith("25001", () -> run("BEGIN"));
        assertThat(committed("SELECT id FROM t")).hasSize(2);
        run("COMMIT");
        assertThat(connection.getAutoCommit()).isTrue();
        assertThat(committed("SELECT id FROM t")).containsExactly("2");
    }

    @Test
    void aDefinitionCommitsFirstUnlessItIsMistyped() throws SQLException {
        connection.setAutoCommit(false);
        run("DELETE FROM t");
        failsWith("42", () -> run("CREATE TABLE u (a INT"));
        assertThat(committed("SELECT id FROM t")).hasSize(2);
        run("CREATE TABLE u (a INT)");
        connection.rollback();
        assertThat(committed("SELECT id FROM t")).isEmpty();
    }

    @Test
    void aReadOnlyConnectionChangesNothing() throws SQLException {
        connection.setReadOnly(true);
        failsWith("25006", () -> run("DELETE FROM t"));
        connection.setAutoCommit(false);
        failsWith("25006", () -> run("DELETE FROM t"));
        failsWith("25006", () -> run("DROP TABLE t"));
        assertThat(read("SELECT id FROM t")).hasSize(2);
        connection.commit();
    }

    @Test
    void whatWasReadBeforeARollbackToASavepointStillCounts() throws SQLException {
        connection.setAutoCommit(false);
        Savepoint start = connection.setSavepoint();
        read("SELECT n FROM t WHERE id = 1");
        connection.rollback(start);
        run("UPDATE t SET n = 0 WHERE id = 2");
        elsewhere("UPDATE t SET n = 11 WHERE id = 1");
        assertThat((Throwable) failsWith("40001", connection::commit))
                .isInstanceOf(SQLTransactionRollbackException.class);
        assertThat(read("SELECT n FROM t")).containsExactly("11", "20");
    }

    @Test
    void afterAConflictTheRestOfATransactionCannotCommitAlone() throws SQLException {
        connection.setAutoCommit(false);
        run("UPDATE t SET n = n - 5 WHERE id = 1");
        meddlers.put(FIRST, (request, honest) -> reply(new SqlReply.Conflict(0, "Deadlock.")));
        failsWith("40001", () -> read("SELECT 1"));
        meddlers.clear();
        failsWith("40001", () -> run("UPDATE t SET n = n + 5 WHERE id = 2"));
        failsWith("40001", connection::commit);
        assertThat(read("SELECT n FROM t")).containsExactly("10", "20");
    }

    @Test
    void aCommitWithoutAReplyIsUnknownAndHappensOnce() throws SQLException {
        connection.setAutoCommit(false);
        run("UPDATE t SET n = n + 1");
        ordering = (request, honest) -> honest.get()
                .thenCompose(lost -> CompletableFuture.failedFuture(new UnavailableException("Lost.", true)));
        assertThat((Throwable) failsWith("08007", connection::commit))
                .isNotInstanceOf(java.sql.SQLTransientException.class);
        connection.commit();
        assertThat(committed("SELECT n FROM t")).containsExactly("11", "21");
    }

    @Test
    void aCommitThatWasNeverSentSaysSo() throws SQLException {
        connection.setAutoCommit(false);
        run("UPDATE t SET n = n + 1");
        ordering = (request, honest) -> CompletableFuture.failedFuture(new UnavailableException("No quorum.", false));
        failsWith("08006", connection::commit);
        ordering = HONEST;
        assertThat(read("SELECT n FROM t")).containsExactly("10", "20");
    }

    @Test
    void aTransactionTooLargeToCommitIsStoppedEarlyAndStaysUsable() throws SQLException {
        source.setUrl("jdbc:quorate:?maxTransactionBytes=2000");
        try (Connection small = source.getConnection()) {
            small.setAutoCommit(false);
            run(small, "DELETE FROM t WHERE id = 1");
            failsWith("54000", () -> run(small, "DELETE FROM t -- " + "x".repeat(2000)));
            small.commit();
        }
        assertThat(read("SELECT id FROM t")).containsExactly("2");
    }

    @Test
    void anInterruptedThreadSendsNothingWhoseOutcomeItCouldNotLearn() throws SQLException {
        Thread.currentThread().interrupt();
        failsWith("57014", () -> run("DELETE FROM t"));
        assertThat(Thread.interrupted()).isTrue();
        assertThat(read("SELECT id FROM t")).hasSize(2);
    }

    private void elsewhere(String sql) throws SQLException {
        try (Connection other = source.getConnection()) {
            run(other, sql);
        }
    }
}
