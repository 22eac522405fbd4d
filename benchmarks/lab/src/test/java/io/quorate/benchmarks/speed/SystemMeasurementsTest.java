package io.quorate.benchmarks.speed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class SystemMeasurementsTest {
    private static SystemMeasurements entrant(ComparisonRow row, Function<LoadSpec, SpeedSample> results) {
        BenchmarkedSystem system = new BenchmarkedSystem() {
            @Override
            public SpeedSample run(LoadSpec load) {
                return results.apply(load);
            }

            @Override
            public void close() {}
        };
        return new SystemMeasurements("any", system, List.of(row));
    }

    private static SpeedSample sample(long rate, long errors) {
        return new SpeedSample(rate, 1, 2, 3, 0, errors, errors > 0 ? "a timeout" : "");
    }

    @Test
    void aSystemRunsItsFastestLoadOfThoseInWhichNoCallFailed() throws Exception {
        SystemMeasurements entrant =
                entrant(ComparisonRow.EMPTY, load -> sample(load.inFlight(), load.inFlight() > 4000 ? 1 : 0));
        entrant.warmUp(0);
        assertThat(entrant.best(ComparisonRow.EMPTY).inFlight()).isEqualTo(4000);
    }

    @Test
    void roundsGiveTheirMedianAndSpreadAndOneWithErrorsIsRefused() throws Exception {
        Deque<SpeedSample> samples =
                new ArrayDeque<>(List.of(sample(150, 0), sample(90, 0), sample(100, 0), sample(900, 1)));
        SystemMeasurements entrant = entrant(ComparisonRow.ALONE, load -> samples.remove());
        for (int round = 0; round < 3; round++) {
            entrant.measure(ComparisonRow.ALONE, 1);
        }
        assertThatIllegalStateException()
                .isThrownBy(() -> entrant.measure(ComparisonRow.ALONE, 1))
                .withMessageContaining("a timeout");
        assertThat(entrant.summary(ComparisonRow.ALONE).median()).isEqualTo(100);
        assertThat(entrant.summary(ComparisonRow.ALONE).spread()).isEqualTo(0.6);
    }
}
