package io.quorate.sql.h2;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.sql.SeparateJvm;
import io.quorate.sql.SqlService;
import io.quorate.sql.TextConnection;
import io.quorate.testkit.SoloCluster;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ComputedTextsTest {
    @ParameterizedTest
    @ValueSource(strings = {"h2", "portable"})
    void theTextsOfFinishedStatementsLeaveTheHeap(String dialect) throws Exception {
        SeparateJvm.assertSucceeds(List.of("-Xmx512m"), Queries.class, dialect);
    }

    static final class Queries {
        private Queries() {}

        public static void main(String[] arguments) {
            try (SoloCluster<SqlService> cluster =
                    SoloCluster.of(arguments[0].equals("h2") ? SqlService::new : SqlService::portable)) {
                TextConnection ann = new TextConnection(cluster.client("ann"));
                ann.run("CREATE TABLE t (body TEXT)");
                ann.run("INSERT INTO t VALUES (?)", "x".repeat(500_000));
                long before = liveBytes();

                for (int i = 100; i < 300; i++) {
                    assertThat(ann.run("SELECT CHAR_LENGTH(body || ?) FROM t", "" + i))
                            .isEqualTo("500003");
                }

                assertThat(liveBytes() - before).isLessThan(20 << 20);
            }
        }

        private static long liveBytes() {
            ManagementFactory.getMemoryMXBean().gc();
            return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        }
    }
}
