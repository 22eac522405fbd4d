package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.testkit.SoloCluster;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
        OwnJvm.assertSucceeds(
                List.of("-Xmx" + heap, "-Djava.io.tmpdir=" + noDirectory),
                InSmallHeap.class,
                "jdbc:h2:file:" + folder.resolve("db"),
                key,
                rows,
                chars,
                shortRowsBetween);
    }

    static final class InSmallHeap {
        private InSmallHeap() {}

        public static void main(String[] arguments) throws IOException {
            try (SoloCluster<SqlService> cluster = SoloCluster.of(() -> SqlService.portable(arguments[0], "", ""))) {
                cluster.setMemoryBudget(Runtime.getRuntime().maxMemory() / 4);
                new SqlAdministrator(cluster::administer).setRowsInHeap(false);
                Caller ann = new Caller(cluster.client("ann"));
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
