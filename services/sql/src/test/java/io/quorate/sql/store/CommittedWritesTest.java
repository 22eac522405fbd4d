package io.quorate.sql.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.sql.h2.internals.CommittedWrites;
import io.quorate.sql.h2.internals.RowWriter;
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
class CommittedWritesTest {
    private final Links links = new Links(Location.embedded());

    @AfterEach
    void close() {
        links.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"id", "id, part"})
    void theyMixWithTransactionsAndLeaveSnapshotsAlone(String key) throws SQLException {
        create(key);
        Random random = new Random(7);
        Map<Long, Long> model = new TreeMap<>();
        for (int round = 0; round < 300; round++) {
            Link snapshot = links.openSnapshot();
            Map<Long, Long> before = new TreeMap<>(model);
            CommittedWrites commit = links.committedWrites();
            Link link = links.free();
            link.connection().setAutoCommit(false);
            for (long id : random.longs(8, -20, 130).distinct().toArray()) {
                long n = random.nextInt(5);
                RowWriter.Kind kind = !model.containsKey(id)
                        ? RowWriter.Kind.INSERT
                        : random.nextBoolean() ? RowWriter.Kind.UPDATE : RowWriter.Kind.DELETE;
                model.compute(id, (each, old) -> kind == RowWriter.Kind.DELETE ? null : n);
                List<List<Object>> row = List.of(List.of(id, 0L, n));
                assertThat(
                                random.nextBoolean()
                                        ? commit.add(write(kind), row)
                                        : links.vendor
                                                .rowWriter(link.connection())
                                                .write(write(kind), row))
                        .isEqualTo(1);
            }
            assertThat(scanned()).containsExactlyElementsOf(before.entrySet());
            commit.commit();
            link.end(true);

            assertHolds(link, model);
            assertHolds(snapshot, before);
            links.closeSnapshot(snapshot, true);
        }
    }

    @Test
    void whatIsRefusedChangesNothing() throws SQLException {
        create("id, part");
        Vendor.run(links.free().connection(), "INSERT INTO t VALUES (1, 0, 3)");
        CommittedWrites commit = links.committedWrites();

        assertThat(commit.add(write(RowWriter.Kind.INSERT), List.of(List.of(1L, 0L, 4L))))
                .isZero();
        assertThat(commit.add(write(RowWriter.Kind.UPDATE), List.of(List.of(2L, 0L, 4L))))
                .isZero();
        assertThat(commit.add(write(RowWriter.Kind.DELETE), List.of(List.of(2L, 0L, 4L))))
                .isZero();
        assertThatThrownBy(() ->
                        commit.add(write(RowWriter.Kind.INSERT), List.of(List.of(3L, 0L, 1L), List.of(4L, 0L, "x"))))
                .isInstanceOf(SQLException.class);

        assertHolds(links.free(), Map.of(1L, 3L));
    }

    @Test
    void aFileThatCannotBeReadIsTheReplicasOwnFailure() {
        SQLException unread =
                DbException.toSQLException(DataUtils.newMVStoreException(DataUtils.ERROR_READING_FAILED, "unread"));
        assertThat(links.vendor.isLocal(unread)).isTrue();
        assertThat(links.vendor.isLocal(DbException.toSQLException(new IllegalStateException())))
                .isFalse();
    }

    private List<Map.Entry<Long, Long>> scanned() throws SQLException {
        List<Map.Entry<Long, Long>> rows = new ArrayList<>();
        links.committedRows.scan(
                "T", List.of("ID", "N"), List.of(), row -> rows.add(Map.entry((Long) row[0], (Long) row[1])));
        return rows;
    }

    private void create(String key) throws SQLException {
        links.define(links.vendor.creation("t", "id BIGINT, part BIGINT, n BIGINT, PRIMARY KEY (" + key + ")"));
        links.define("CREATE INDEX by_n ON t (n)");
    }

    private static RowWriter.Write write(RowWriter.Kind kind) {
        return new RowWriter.Write(kind, "T", List.of("ID", "PART", "N"));
    }

    private static void assertHolds(Link link, Map<Long, Long> model) throws SQLException {
        List<String> rows = new ArrayList<>();
        model.forEach((id, n) -> rows.add(id + "=" + n));
        for (String source : List.of("t", "t USE INDEX ()", "t USE INDEX (by_n) WHERE n >= 0")) {
            assertThat(Vendor.texts(link.connection(), "SELECT id || '=' || n FROM " + source + " ORDER BY id"))
                    .isEqualTo(rows);
            assertThat(Vendor.texts(link.connection(), "SELECT COUNT(*) FROM " + source))
                    .containsExactly(String.valueOf(rows.size()));
        }
    }
}
