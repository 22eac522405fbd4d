package io.quorate.acceptance.processes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.cli.cluster.ReplicaLaunchLine;
import io.quorate.testkit.SoloCluster;
import java.io.File;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class HeapEstimatesIT {
    /** What the JVM and the test kit allocate by themselves between two measurements. */
    private static final long NOISE_BYTES = 64 << 10;

    @Test
    void whatAServiceCountsIsAtLeastWhatItsStateTakesOfTheHeap() throws Exception {
        // The class path may be the command's jar, which has no test kit.
        Path testKit = Path.of(SoloCluster.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:+UseG1GC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        ReplicaLaunchLine.classPath() + File.pathSeparator + testKit,
                        HeapEstimates.class.getName())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            String table = new String(process.getInputStream().readAllBytes(), UTF_8);
            System.out.print("State\tItems\tCounted\tHeap\n" + table);
            assertThat(process.waitFor()).isZero();
            assertThat(table.lines()).isNotEmpty().allSatisfy(line -> {
                String[] cells = line.split("\t", -1);
                assertThat(Long.parseLong(cells[1])).as(line).isPositive();
                assertThat(Long.parseLong(cells[3]))
                        .as(line)
                        .isLessThanOrEqualTo(Long.parseLong(cells[2]) + NOISE_BYTES);
            });
        } finally {
            process.destroyForcibly();
        }
    }
}
