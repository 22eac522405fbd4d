package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.testkit.SoloCluster;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With its rows in H2's files, a table may be larger than the heap, so work on all its rows may hold only a few at a time. */
class LongRowsInFilesTest {
    /**
     * A checkpoint sorts a table that has no key. H2 reads rows of over 2 MiB back in another way, and by itself would take long rows
     * among many short ones for short.
     */
    @ParameterizedTest
    @CsvSource({
        "id INT PRIMARY KEY, 1200, 100000, 0, 96m",
        "id INT, 1200, 100000, 0, 96m",
        "id INT PRIMARY KEY, 70, 4000000, 0, 256m",
        "id INT, 70, 4000000, 500, 256m"
    })
    void aTableLargerThanTheHeapIsAlteredAndCheckpointed(
            String key, String rows, String chars, String shortRowsBetween, String heap, @TempDir Path folder)
            throws Exception {
        // Rows belong on the database's disk, so nothing may need the temporary directory.
        Path noDirectory = Files.createFile(folder.resolve("not-a-directory"));
        SeparateJvm.assertSucceeds(
                List.of("-Xmx" + heap, "-Djava.io.tmpdir=" + noDirectory),
                InSmallHeap.class,
                "jdbc:h2:file:" + folder.resolve("db"),
                key,
                rows,
                chars,
                shortRowsBetween);
    }

    /** No value is long here, but the sort has too many runs to hold a whole row of each. */
    @Test
    void aWideTableWithoutAKeyIsCheckpointed(@TempDir Path folder) throws Exception {
        SeparateJvm.assertSucceeds(List.of("-Xmx64m"), WideInSmallHeap.class, "jdbc:h2:file:" + folder.resolve("db"));
    }

    /** If the index were built with sampled sizes, H2 would assert on a page that lost more bytes than it was counted for. */
    @Test
    void longEntriesLeaveAnIndexThatWasBuiltOnThem(@TempDir Path folder) throws IOException {
        try (SoloCluster<SqlService> cluster =
                SoloCluster.of(() -> SqlService.portable("jdbc:h2:file:" + folder.resolve("db"), "", ""))) {
            TextConnection ann = new TextConnection(cluster.client("ann"));
            ann.run("CREATE TABLE doc (id INT PRIMARY KEY, title VARCHAR(1900))");
            for (int id = 0; id < 2020; id++) {
                ann.run("INSERT INTO doc VALUES (?, ?)", id, id < 2000 ? "a" : "z".repeat(1900));
            }
            ann.run("CREATE INDEX by_title ON doc (title)");

            ann.run("DELETE FROM doc WHERE title >= 'z'");

            assertThat(ann.run("SELECT COUNT(*) FROM doc WHERE title >= 'a'")).isEqualTo("2000");
        }
    }

    static final class WideInSmallHeap {
        private static final int COLUMNS = 250;
        private static final int ROWS = 6000;

        private WideInSmallHeap() {}

        public static void main(String[] arguments) throws IOException {
            try (SoloCluster<SqlService> cluster = SoloCluster.of(() -> SqlService.portable(arguments[0], "", ""))) {
                cluster.setMemoryBudget(Runtime.getRuntime().maxMemory() / 4);
                new SqlAdministrator(cluster::administer).setRowsInHeap(false);
                TextConnection ann = new TextConnection(cluster.client("ann"));
                ann.run(IntStream.range(0, COLUMNS)
                        .mapToObj(column -> "c" + column + " VARCHAR(199)")
                        .collect(Collectors.joining(", ", "CREATE TABLE wide (", ")")));
                for (int row = 0; row < ROWS; row++) {
                    String start = "\u0416".repeat(190) + row + " ";
                    ann.run(
                            "INSERT INTO wide VALUES (?" + ", ?".repeat(COLUMNS - 1) + ")",
                            IntStream.range(0, COLUMNS)
                                    .mapToObj(column -> start + column)
                                    .toArray());
                }

                cluster.service().snapshot(OutputStream.nullOutputStream());

                assertThat(ann.run("SELECT COUNT(*) FROM wide")).isEqualTo("" + ROWS);
            }
        }
    }

    static final class InSmallHeap {
        private InSmallHeap() {}

        public static void main(String[] arguments) throws IOException {
            try (SoloCluster<SqlService> cluster = SoloCluster.of(() -> SqlService.portable(arguments[0], "", ""))) {
                cluster.setMemoryBudget(Runtime.getRuntime().maxMemory() / 4);
                new SqlAdministrator(cluster::administer).setRowsInHeap(false);
                TextConnection ann = new TextConnection(cluster.client("ann"));
                String filler = "x".repeat(Integer.parseInt(arguments[3]));
                ann.run("CREATE TABLE doc (" + arguments[1] + ", n INT, body TEXT)");
                int rows = Integer.parseInt(arguments[2]);
                int shortRows = Integer.parseInt(arguments[4]);
                for (int i = 0; i < rows; i++) {
                    // Out of order, so that an insert reads rows that were written just before.
                    int id = i * 37 % rows;
                    ann.run("INSERT INTO doc VALUES (?, ?, ?)", id, -id, "Row " + id + filler);
                    for (int j = 0; j < shortRows; j += 100) {
                        ann.run("INSERT INTO doc VALUES (-1, 1, '')" + ", (-1, 1, '')".repeat(99));
                    }
                }

                ann.run("CREATE INDEX by_n ON doc (n)");
                ann.run("ALTER TABLE doc ADD COLUMN added INT");
                cluster.service().snapshot(OutputStream.nullOutputStream());

                assertThat(ann.run("SELECT id, added FROM doc WHERE n = -7 AND body LIKE 'Row 7x%'"))
                        .isEqualTo("7,null");
            }
        }
    }
}
