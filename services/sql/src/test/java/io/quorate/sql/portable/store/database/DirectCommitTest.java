package io.quorate.sql.portable.store.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.sql.portable.store.h2.DirectCommit;
import io.quorate.sql.portable.store.h2.DirectRowWriter;
import io.quorate.sql.portable.store.vendor.DatabaseLocation;
import io.quorate.sql.portable.store.vendor.DatabaseVendor;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.h2.message.DbException;
import org.h2.mvstore.DataUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that are committed without a transaction must be to H2 like those that a statement wrote. */
class DirectCommitTest {
    private final DatabaseConnectionPool pool = new DatabaseConnectionPool(DatabaseLocation.embedded());

    @AfterEach
    void close() {
        pool.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"id", "id, part"})
    void theyMixWithTransactionsAndLeaveSnapshotsAlone(String key) throws SQLException {
        create(key);
        Random random = new Random(7);
        Map<Long, Long> model = new TreeMap<>();
        for (int round = 0; round < 300; round++) {
            DatabaseConnection snapshot = pool.openSnapshot();
            Map<Long, Long> before = new TreeMap<>(model);
            DirectCommit commit = pool.directCommit();
            DatabaseConnection databaseConnection = pool.free();
            databaseConnection.connection().setAutoCommit(false);
            for (long id : random.longs(8, -20, 130).distinct().toArray()) {
                long n = random.nextInt(5);
                DirectRowWriter.Kind kind = !model.containsKey(id)
                        ? DirectRowWriter.Kind.INSERT
                        : random.nextBoolean() ? DirectRowWriter.Kind.UPDATE : DirectRowWriter.Kind.DELETE;
                model.compute(id, (each, old) -> kind == DirectRowWriter.Kind.DELETE ? null : n);
                List<List<Object>> row = List.of(List.of(id, 0L, n));
                assertThat(
                                random.nextBoolean()
                                        ? commit.add(write(kind), row)
                                        : pool.vendor
                                                .rowWriter(databaseConnection.connection())
                                                .write(write(kind), row))
                        .isEqualTo(1);
            }
            assertThat(scanned()).containsExactlyElementsOf(before.entrySet());
            commit.commit();
            databaseConnection.end(true);

            assertHolds(databaseConnection, model);
            assertHolds(snapshot, before);
            pool.closeSnapshot(snapshot, true);
        }
    }

    @Test
    void whatIsRefusedChangesNothing() throws SQLException {
        create("id, part");
        DatabaseVendor.run(pool.free().connection(), "INSERT INTO t VALUES (1, 0, 3)");
        DirectCommit commit = pool.directCommit();

        assertThat(commit.add(write(DirectRowWriter.Kind.INSERT), List.of(List.of(1L, 0L, 4L))))
                .isZero();
        assertThat(commit.add(write(DirectRowWriter.Kind.UPDATE), List.of(List.of(2L, 0L, 4L))))
                .isZero();
        assertThat(commit.add(write(DirectRowWriter.Kind.DELETE), List.of(List.of(2L, 0L, 4L))))
                .isZero();
        assertThatThrownBy(() -> commit.add(
                        write(DirectRowWriter.Kind.INSERT), List.of(List.of(3L, 0L, 1L), List.of(4L, 0L, "x"))))
                .isInstanceOf(SQLException.class);

        assertHolds(pool.free(), Map.of(1L, 3L));
    }

    @Test
    void aFileThatCannotBeReadIsTheReplicasOwnFailure() {
        SQLException unread =
                DbException.toSQLException(DataUtils.newMVStoreException(DataUtils.ERROR_READING_FAILED, "unread"));
        assertThat(pool.vendor.isLocal(unread)).isTrue();
        assertThat(pool.vendor.isLocal(DbException.toSQLException(new IllegalStateException())))
                .isFalse();
    }

    private List<Map.Entry<Long, Long>> scanned() throws SQLException {
        List<Map.Entry<Long, Long>> rows = new ArrayList<>();
        pool.committedRows.scan(
                "T", List.of("ID", "N"), List.of(), row -> rows.add(Map.entry((Long) row[0], (Long) row[1])));
        return rows;
    }

    private void create(String key) throws SQLException {
        pool.define(pool.vendor.creation("t", "id BIGINT, part BIGINT, n BIGINT, PRIMARY KEY (" + key + ")"));
        pool.define("CREATE INDEX by_n ON t (n)");
    }

    private static DirectRowWriter.Write write(DirectRowWriter.Kind kind) {
        return new DirectRowWriter.Write(kind, "T", List.of("ID", "PART", "N"));
    }

    private static void assertHolds(DatabaseConnection databaseConnection, Map<Long, Long> model) throws SQLException {
        List<String> rows = new ArrayList<>();
        model.forEach((id, n) -> rows.add(id + "=" + n));
        for (String source : List.of("t", "t USE INDEX ()", "t USE INDEX (by_n) WHERE n >= 0")) {
            assertThat(DatabaseVendor.texts(
                            databaseConnection.connection(), "SELECT id || '=' || n FROM " + source + " ORDER BY id"))
                    .isEqualTo(rows);
            assertThat(DatabaseVendor.texts(databaseConnection.connection(), "SELECT COUNT(*) FROM " + source))
                    .containsExactly(String.valueOf(rows.size()));
        }
    }
}
