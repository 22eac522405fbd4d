package io.quorate.benchmarks.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class StatisticsTest {
    @Test
    void theMedianIsTheMiddleOrTheMeanOfTheMiddleTwo() {
        assertThat(Statistics.median(List.of(9, 1, 4))).isEqualTo(4);
        assertThat(Statistics.median(List.of(9, 1, 4, 2))).isEqualTo(3);
    }

    @Test
    void nothingMeasuredGivesNoFigure() {
        assertThatThrownBy(() -> Statistics.median(List.of())).hasMessageContaining("Nothing was measured");
        assertThatThrownBy(() -> Statistics.ratio(1, 0)).hasMessageContaining("is 0");
    }
}
