package io.quorate.benchmarks.speed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class EntrantTest {
    private static Entrant entrant(Row row, Function<Load, Sample> results) {
        Contender contender = new Contender() {
            @Override
            public Sample run(Load load) {
                return results.apply(load);
            }

            @Override
            public void close() {}
        };
        return new Entrant("any", contender, List.of(row));
    }

    private static Sample sample(long rate, long errors) {
        return new Sample(rate, 1, 2, 3, 0, errors, errors > 0 ? "a timeout" : "");
    }

    @Test
    void aSystemRunsItsFastestLoadOfThoseInWhichNoCallFailed() throws Exception {
        Entrant entrant = entrant(Row.EMPTY, load -> sample(load.inFlight(), load.inFlight() > 4000 ? 1 : 0));
        entrant.warmUp(0);
        assertThat(entrant.best(Row.EMPTY).inFlight()).isEqualTo(4000);
    }

    @Test
    void roundsGiveTheirMedianAndSpreadAndOneWithErrorsIsRefused() throws Exception {
        Deque<Sample> samples =
                new ArrayDeque<>(List.of(sample(150, 0), sample(90, 0), sample(100, 0), sample(900, 1)));
        Entrant entrant = entrant(Row.ALONE, load -> samples.remove());
        for (int round = 0; round < 3; round++) {
            entrant.measure(Row.ALONE, 1);
        }
        assertThatIllegalStateException()
                .isThrownBy(() -> entrant.measure(Row.ALONE, 1))
                .withMessageContaining("a timeout");
        assertThat(entrant.summary(Row.ALONE).median()).isEqualTo(100);
        assertThat(entrant.summary(Row.ALONE).spread()).isEqualTo(0.6);
    }
}
