package io.quorate.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DistanceTest {
    private final Distance distance = new Distance();

    @Test
    void aLongLinkGetsMoreTimeAndMoreBundlesInFlight() {
        distance.onSettled(600);
        assertThat(distance.patienceMillis()).isEqualTo(1800);
        assertThat(distance.furtherFlights()).isEqualTo(13);
    }

    @Test
    void anOutageGetsNeitherAndAnOverloadOnlyTime() {
        distance.onSettled(2);
        distance.onSettled(30_000);
        assertThat(distance.patienceMillis()).isEqualTo(1000);
        IntStream.range(0, 8).forEach(i -> distance.onSettled(30_000));
        assertThat(distance.patienceMillis()).isEqualTo(4000);
        assertThat(distance.furtherFlights()).isZero();
    }
}
