package io.quorate.testkit.simulation.random;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.testkit.simulation.command.ParallelSeedRunner;
import io.quorate.testkit.simulation.command.SimulateCommand;
import io.quorate.testkit.simulation.world.SimulationTrace;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RandomRunsTest {
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final PrintStream out = new PrintStream(printed, true, UTF_8);

    @Test
    void threeHundredSeedsPassAndTakeEveryRarePath() {
        int status = SimulateCommand.run(List.of("--from", "0", "--runs", "300"), out, out);

        assertThat(printed.toString(UTF_8)).contains("300 of 300 seeds").doesNotContain("never ran");
        assertThat(status).isZero();
    }

    @Test
    void aSeedGivesTheSameTraceEveryTimeOnAnyNumberOfThreads() {
        List<Long> alone = new ArrayList<>();
        List<Long> together = new ArrayList<>();

        ParallelSeedRunner.run(0, 1, 20, 1, run -> alone.add(run.trace().fingerprint()));
        ParallelSeedRunner.run(0, 1, 20, 3, run -> together.add(run.trace().fingerprint()));

        assertThat(together).isEqualTo(alone).hasSize(20).doesNotHaveDuplicates();
    }

    @Test
    void recordingChangesNothingAndGivesTheSameText() {
        SimulationTrace recorded = RandomRun.of(1, true).trace();

        assertThat(recorded.fingerprint())
                .isEqualTo(RandomRun.of(1, false).trace().fingerprint());
        assertThat(recorded.lines(1000))
                .hasSizeGreaterThan(1000)
                .isEqualTo(RandomRun.of(1, true).trace().lines(1000));
    }

    @Test
    void argumentsThatMakeNoSenseAreNamed() {
        assertThat(SimulateCommand.run(List.of("--runs", "many"), out, out)).isEqualTo(2);
        assertThat(SimulateCommand.run(List.of("--seed"), out, out)).isEqualTo(2);

        assertThat(printed.toString(UTF_8)).contains("--runs takes a whole number from 1", "no option --seed");
    }
}
