package io.quorate.acceptance.threading;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.quorate.acceptance.JavaHomes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Holds every client to the one threading contract. */
class ThreadingContractTest {
    private static ContractClusters clusters;

    @BeforeAll
    static void start() throws SQLException {
        clusters = new ContractClusters();
    }

    @AfterAll
    static void stop() {
        clusters.close();
    }

    @TestFactory
    Stream<DynamicTest> everyClientKeepsEveryRule() {
        return new ThreadingContract(clusters, Thread::new)
                .checks().stream()
                        .map(check -> dynamicTest(
                                check.name(),
                                () -> assertTimeoutPreemptively(Duration.ofMinutes(2), check.body(), check.name())));
    }

    @Test
    @Tag("acceptance")
    void tenThousandInterruptsCancelsAndClosesLeaveNothingBehind() throws Exception {
        Map<String, LongAdder> outcomes = new Disturbances(clusters, Thread::new).run(Long.getLong("seed", 1), 10_000);
        System.out.println(outcomes);
        assertThat(outcomes.values().stream().mapToLong(LongAdder::sum).sum()).isEqualTo(10_000);
        // The moments must fall before, within and after the operations.
        assertThat(outcomes)
                .containsKeys(
                        "INTERRUPT InterruptedException",
                        "INTERRUPT RefusedException",
                        "INTERRUPT held",
                        "CANCEL nothing",
                        "CANCEL held",
                        "CLOSE RefusedException",
                        "CLOSE UnavailableException",
                        "CLOSE held");
    }

    @Test
    @Tag("acceptance")
    void allOfItHoldsOnVirtualThreads(@TempDir Path scratch) throws Exception {
        Map.Entry<Integer, Path> newest = JavaHomes.newest();
        assumeTrue(newest.getKey() >= 21, "no Java with virtual threads is installed beside this one");
        Path output = scratch.resolve("output");
        Process run = new ProcessBuilder(
                        newest.getValue().resolve("bin/java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ThreadingContract.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(run.waitFor(4, TimeUnit.MINUTES) && run.exitValue() == 0)
                    .as(Files.readString(output))
                    .isTrue();
            assertThat(Files.readString(output)).contains("INTERRUPT InterruptedException");
        } finally {
            run.destroyForcibly();
        }
    }
}
