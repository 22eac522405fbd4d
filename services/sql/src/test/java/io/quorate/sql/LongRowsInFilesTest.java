package io.quorate.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.testkit.SoloCluster;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With its rows in H2's files, a table may be larger than the heap, so work on all its rows may hold only a few at a time. */
class LongRowsInFilesTest {
    private static final int HEAP_MEBIBYTES = 96;
    private static final int ROWS = 1200;
    private static final int ROW_CHARS = 100_000;

    /** A checkpoint sorts the table that has no key. */
    @ParameterizedTest
    @ValueSource(strings = {"id INT PRIMARY KEY", "id INT"})
    void aTableLargerThanTheHeapIsAlteredAndCheckpointed(String key, @TempDir Path folder) throws Exception {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx" + HEAP_MEBIBYTES + "m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-Djava.io.tmpdir=" + folder,
                        "-cp",
                        System.getProperty("java.class.path"),
                        InSmallHeap.class.getName(),
                        "jdbc:h2:file:" + folder.resolve("db"),
                        key)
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
                cluster.setMemoryBudget((HEAP_MEBIBYTES << 20) / 4);
                new SqlAdministrator(cluster::administer).setRowsInHeap(false);
                Caller ann = new Caller(cluster.client("ann"));
                ann.run("CREATE TABLE seed (body TEXT)");
                ann.run("INSERT INTO seed VALUES (?)", "x".repeat(ROW_CHARS));
                ann.run("CREATE TABLE doc (" + arguments[1] + ", n INT, body TEXT)");
                for (int id = 0; id < ROWS; id++) {
                    ann.run("INSERT INTO doc SELECT ?, ?, ? || body FROM seed", id, -id, "Row " + id);
                }

                ann.run("CREATE INDEX by_n ON doc (n)");
                ann.run("ALTER TABLE doc ADD COLUMN added INT");
                cluster.service().snapshot(OutputStream.nullOutputStream());

                assertThat(ann.run("SELECT id, LEFT(body, 6), added FROM doc WHERE n = -7"))
                        .isEqualTo("7,Row 7x,null");
            }
        }
    }
}
