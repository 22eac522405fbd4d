package io.quorate.sql.portable.store.database;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.quorate.sql.portable.store.h2.H2ColumnChanges;
import io.quorate.sql.portable.store.vendor.DatabaseLocation;
import io.quorate.sql.portable.store.vendor.DatabaseVendor;
import io.quorate.sql.portable.translate.dialect.PortableType;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddedColumnsOnH2Test {
    private static final int ROWS = 20_000;

    /** Enough for the array of a row's values, and too little for a row in a new tree. */
    private static final int BYTES_PER_ROW = 100;

    @TempDir
    private Path folder;

    @Test
    void inTheHeapNoRowIsCopied() throws SQLException {
        try (DatabaseConnectionPool pool = filled(DatabaseLocation.embedded())) {
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long before = threads.getCurrentThreadAllocatedBytes();
            pool.addColumn("T", "ADDED", PortableType.BIGINT);

            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(ROWS * BYTES_PER_ROW);
        }
    }

    /** A table of H2's own class would run a snapshot's subqueries again for each row. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theTableKeepsItsClassItsIndexesAndItsRows(boolean inFiles) throws SQLException {
        try (DatabaseConnectionPool pool = filled(inFiles ? inFiles() : DatabaseLocation.embedded())) {
            List<String> before = description(pool);

            pool.addColumn("T", "ADDED", PortableType.BIGINT);
            pool.free().run("UPDATE t SET added = 5 WHERE n = -7");
            pool.free().run("INSERT INTO t VALUES (0, 0, -7, 'new', 6)");
            assertThat(description(pool)).isEqualTo(before);
            assertThat(texts(pool, "SELECT added FROM t USE INDEX (by_n) WHERE n IN (-7, -8) ORDER BY a"))
                    .containsExactly("6", "5", null);

            pool.dropAddedColumn("T", "ADDED");
            pool.free().run("INSERT INTO t VALUES (0, 1, -7, 'newer')");
            assertThat(description(pool)).isEqualTo(before);
            assertThat(texts(pool, "SELECT note FROM t WHERE n = -7 ORDER BY a, b"))
                    .containsExactly("new", "newer", "old");
        }
    }

    @Test
    void theCopyThatACrashLeftIsDroppedAtTheNextStart() throws SQLException {
        try (DatabaseConnectionPool pool = new DatabaseConnectionPool(inFiles())) {
            pool.define(pool.vendor.creation('"' + H2ColumnChanges.COPY + '"', "a BIGINT PRIMARY KEY"));
        }
        try (DatabaseConnectionPool pool = new DatabaseConnectionPool(inFiles())) {
            assertThat(texts(pool, "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = 'QUORATE'"))
                    .containsExactly("$tables 2");
        }
    }

    private DatabaseLocation inFiles() {
        return new DatabaseLocation("jdbc:h2:file:" + folder.resolve("db"), "", "");
    }

    private static DatabaseConnectionPool filled(DatabaseLocation location) throws SQLException {
        DatabaseConnectionPool pool = new DatabaseConnectionPool(location);
        pool.define(pool.vendor.creation("t", "a BIGINT, b BIGINT, n BIGINT, note VARCHAR(9), PRIMARY KEY (a, b)"));
        pool.define("CREATE INDEX by_n ON t (n, b)");
        pool.free().run("INSERT INTO t SELECT x, 0, -x, 'old' FROM SYSTEM_RANGE(1, " + ROWS + ")");
        return pool;
    }

    private static List<String> description(DatabaseConnectionPool pool) throws SQLException {
        return texts(
                pool,
                "SELECT TABLE_CLASS FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_NAME = 'T' UNION ALL SELECT COLUMN_NAME ||"
                        + " ORDINAL_POSITION || IS_UNIQUE FROM INFORMATION_SCHEMA.INDEX_COLUMNS WHERE TABLE_NAME = 'T' ORDER BY 1");
    }

    private static List<String> texts(DatabaseConnectionPool pool, String query) throws SQLException {
        return DatabaseVendor.texts(pool.free().connection(), query);
    }
}
