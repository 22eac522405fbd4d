package io.quorate.sql.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.quorate.sql.h2.internals.ColumnChanges;
import io.quorate.sql.portable.Type;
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
        try (Links links = filled(Location.embedded())) {
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long before = threads.getCurrentThreadAllocatedBytes();
            links.addColumn("T", "ADDED", Type.BIGINT);

            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(ROWS * BYTES_PER_ROW);
        }
    }

    /** A table of H2's own class would run a snapshot's subqueries again for each row. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theTableKeepsItsClassItsIndexesAndItsRows(boolean inFiles) throws SQLException {
        try (Links links = filled(inFiles ? inFiles() : Location.embedded())) {
            List<String> before = description(links);

            links.addColumn("T", "ADDED", Type.BIGINT);
            links.free().run("UPDATE t SET added = 5 WHERE n = -7");
            links.free().run("INSERT INTO t VALUES (0, 0, -7, 'new', 6)");
            assertThat(description(links)).isEqualTo(before);
            assertThat(texts(links, "SELECT added FROM t USE INDEX (by_n) WHERE n IN (-7, -8) ORDER BY a"))
                    .containsExactly("6", "5", null);

            links.dropAddedColumn("T", "ADDED");
            links.free().run("INSERT INTO t VALUES (0, 1, -7, 'newer')");
            assertThat(description(links)).isEqualTo(before);
            assertThat(texts(links, "SELECT note FROM t WHERE n = -7 ORDER BY a, b"))
                    .containsExactly("new", "newer", "old");
        }
    }

    @Test
    void theCopyThatACrashLeftIsDroppedAtTheNextStart() throws SQLException {
        try (Links links = new Links(inFiles())) {
            links.define(links.vendor.creation('"' + ColumnChanges.COPY + '"', "a BIGINT PRIMARY KEY"));
        }
        try (Links links = new Links(inFiles())) {
            assertThat(texts(links, "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = 'QUORATE'"))
                    .containsExactly("$tables 2");
        }
    }

    private Location inFiles() {
        return new Location("jdbc:h2:file:" + folder.resolve("db"), "", "");
    }

    private static Links filled(Location location) throws SQLException {
        Links links = new Links(location);
        links.define(links.vendor.creation("t", "a BIGINT, b BIGINT, n BIGINT, note VARCHAR(9), PRIMARY KEY (a, b)"));
        links.define("CREATE INDEX by_n ON t (n, b)");
        links.free().run("INSERT INTO t SELECT x, 0, -x, 'old' FROM SYSTEM_RANGE(1, " + ROWS + ")");
        return links;
    }

    private static List<String> description(Links links) throws SQLException {
        return texts(
                links,
                "SELECT TABLE_CLASS FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_NAME = 'T' UNION ALL SELECT COLUMN_NAME ||"
                        + " ORDINAL_POSITION || IS_UNIQUE FROM INFORMATION_SCHEMA.INDEX_COLUMNS WHERE TABLE_NAME = 'T' ORDER BY 1");
    }

    private static List<String> texts(Links links, String query) throws SQLException {
        return Vendor.texts(links.free().connection(), query);
    }
}
