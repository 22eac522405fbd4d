package io.quorate.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.testkit.SoloCluster;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With its rows in H2's files, a table may be larger than the heap, so work on all its rows may hold only a few at a time. */
class LongRowsInFilesTest {
    /** A checkpoint sorts the table that has no key. Rows of over 2 MiB are what H2 reads back in another way. */
    @ParameterizedTest
    @CsvSource({
        "id INT PRIMARY KEY, 1200, 100000, 96m",
        "id INT, 1200, 100000, 96m",
        "id INT PRIMARY KEY, 70, 4000000, 256m"
    })
    void aTableLargerThanTheHeapIsAlteredAndCheckpointed(
            String key, String rows, String chars, String heap, @TempDir Path folder) throws Exception {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx" + heap,
                        "-XX:+ExitOnOutOfMemoryError",
                        // Rows belong on the database's disk, so nothing may need this directory.
                        "-Djava.io.tmpdir=" + Files.createFile(folder.resolve("not-a-directory")),
                        "-cp",
                        System.getProperty("java.class.path"),
                        InSmallHeap.class.getName(),
                        "jdbc:h2:file:" + folder.resolve("db"),
                        key,
                        rows,
                        chars)
                .redirectErrorStream(true)
                .start();
        try {
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as(output).isZero();
        } finally {
            process.destroyForcibly();
        }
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
                for (int i = 0; i < rows; i++) {
                    // Out of order, so that an insert reads rows that were written just before.
                    int id = i * 37 % rows;
                    ann.run("INSERT INTO doc VALUES (?, ?, ?)", id, -id, "Row " + id + filler);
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
