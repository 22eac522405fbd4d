package io.quorate.benchmarks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.benchmarks.harness.ThroughputTimeline.Series;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ThroughputTimelineTest {
    private static ThroughputTimeline completedAt(long... millis) {
        ThroughputTimeline timeline = new ThroughputTimeline(10_000);
        Arrays.stream(millis).forEach(timeline::add);
        return timeline;
    }

    @Test
    void aStallShowsAsEmptySecondsAndAsAGap() {
        Series series = completedAt(10_000, 10_999, 10_999, 13_200, 13_900).between(10_000, 14_000);
        assertThat(series).isEqualTo(new Series(1, 2, 2201, 0, List.of(3L, 0L, 0L, 2L)));
    }

    @Test
    void aGapAcrossTwoSecondsIsFoundThoughNeitherIsEmpty() {
        Series series = completedAt(10_100, 11_900).between(10_000, 12_000);
        assertThat(series).isEqualTo(new Series(1, 0, 1800, 1, List.of(1L, 1L)));
    }

    @Test
    void silenceAtEitherEndIsAGap() {
        assertThat(completedAt(10_700).between(10_000, 11_000).longestGapMillis())
                .isEqualTo(700);
        assertThat(completedAt(10_100).between(10_000, 19_000).longestGapMillis())
                .isEqualTo(8900);
    }

    @Test
    void aLastPartOfASecondIsNoSecondWithoutProgress() {
        Series series = completedAt(10_499, 10_500, 11_000, 11_400, 12_000).between(10_500, 12_000);
        assertThat(series).isEqualTo(new Series(2, 0, 600, 3, List.of(3L)));
    }
}
