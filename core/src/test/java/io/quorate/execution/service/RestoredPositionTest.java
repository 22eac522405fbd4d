package io.quorate.execution.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class RestoredPositionTest {
    private static final long NOW = Instant.parse("2027-01-01T00:00:00Z").toEpochMilli();
    private static final long HOUR = 3_600_000;

    @Test
    void eachLaterRestoreStartsAboveAllThatAnEarlierOneCanHaveCounted() {
        long first = RestoredPosition.of(7, NOW);
        long busiest = first + 10_000 * (HOUR - 1);
        assertThat(RestoredPosition.of(7, NOW + HOUR))
                .as("from the same backup")
                .isGreaterThan(busiest);
        assertThat(RestoredPosition.of(first + 5, NOW + HOUR))
                .as("from a later one")
                .isGreaterThan(busiest);
        assertThat(first).isLessThan(1L << 53);
    }

    @Test
    void itLeapsWhateverTheClocksSay() {
        long ahead = RestoredPosition.of(7, Long.MAX_VALUE);
        assertThat(RestoredPosition.of(ahead, NOW)).isBetween(ahead + 10_000 * HOUR, 1L << 61);
        assertThat(RestoredPosition.of(7, 0)).isGreaterThan(10_000 * HOUR);
    }
}
