package io.quorate.benchmarks.experiments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class FiguresTest {
    @Test
    void theMedianIsTheMiddleOrTheMeanOfTheMiddleTwo() {
        assertThat(Figures.median(List.of(9, 1, 4))).isEqualTo(4);
        assertThat(Figures.median(List.of(9, 1, 4, 2))).isEqualTo(3);
    }

    @Test
    void nothingMeasuredGivesNoFigure() {
        assertThatThrownBy(() -> Figures.median(List.of())).hasMessageContaining("Nothing was measured");
        assertThatThrownBy(() -> Figures.ratio(1, 0)).hasMessageContaining("is 0");
    }
}
