package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.testkit.simulation.mutants.JvmRun;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Runs a class in a new JVM, for a test that needs a certain heap, or static state that no other test has touched. */
public final class SeparateJvm {
    private SeparateJvm() {}

    public static void assertSucceeds(List<String> options, Class<?> main, String... arguments)
            throws IOException, InterruptedException {
        List<String> all = new ArrayList<>(List.of("-XX:+ExitOnOutOfMemoryError"));
        all.addAll(options);
        JvmRun run = JvmRun.of(all, main, List.of(arguments));
        assertThat(run.exitCode()).as(run.output()).isZero();
    }
}
