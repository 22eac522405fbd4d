package io.quorate.sql.portable.store.database;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.sql.portable.store.vendor.DatabaseLocation;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import java.lang.ref.WeakReference;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.h2.jdbc.JdbcResultSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The memory budget does not count a deleted row, so a statement that H2 has prepared must not keep it in the heap. */
class CachedStatementsTest {
    private DatabaseConnectionPool pool;
    private DatabaseConnection databaseConnection;
    private WeakReference<Object> body;

    @BeforeEach
    void fill() throws SQLException {
        pool = new DatabaseConnectionPool(DatabaseLocation.embedded());
        pool.define("CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT, body VARCHAR)");
        databaseConnection = pool.free();
        databaseConnection.run("INSERT INTO t VALUES (1, 1, ''), (2, 2, '" + "a".repeat(100_000) + "')");
        try (Statement statement = databaseConnection.connection().createStatement();
                ResultSet rows = statement.executeQuery("SELECT body FROM t WHERE id = 2")) {
            rows.next();
            body = new WeakReference<>(rows.unwrap(JdbcResultSet.class).getInternal(1));
        }
    }

    @AfterEach
    void close() {
        pool.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT n FROM t ORDER BY id FETCH FIRST 1 ROWS ONLY",
                "SELECT body FROM t",
                "SELECT a.n FROM t a, t b FETCH FIRST 1 ROWS ONLY",
                "SELECT n FROM t WHERE 'b' NOT IN (SELECT body FROM t)"
            })
    void aQueryKeepsNoRow(String sql) throws SQLException {
        databaseConnection.query(
                new SqlWithValues(sql, List.of(), List.of()), List.of(), ResultSizeBound.SMALL, row -> {});

        assertDeletingFreesTheRow();
    }

    @Test
    void valuesComputedFromOneRowDoNotKeepIt() throws SQLException {
        databaseConnection.withBound(
                new SqlWithValues("SELECT n + 1 FROM t WHERE id = 2", List.of(), List.of()),
                query -> assertThat(pool.committedRows.compute("T", List.of(2L), query, List.of(Long.class)))
                        .containsExactly(3L));

        assertDeletingFreesTheRow();
    }

    private void assertDeletingFreesTheRow() throws SQLException {
        System.gc();
        assertThat(body.refersTo(null)).isFalse();

        databaseConnection.run("DELETE FROM t");
        pool.vendor.afterTransaction(databaseConnection.connection());
        System.gc();

        assertThat(body.refersTo(null)).isTrue();
    }
}
