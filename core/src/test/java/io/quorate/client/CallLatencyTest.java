package io.quorate.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CallLatencyTest {
    private final CallLatency latency = new CallLatency();

    @Test
    void aLongLinkGetsMoreTimeAndMoreBundlesInFlight() {
        latency.onSettled(600);
        assertThat(latency.patienceMillis()).isEqualTo(1800);
        assertThat(latency.furtherFlights()).isEqualTo(13);
    }

    @Test
    void anOutageGetsNeitherAndAnOverloadOnlyTime() {
        latency.onSettled(2);
        latency.onSettled(30_000);
        assertThat(latency.patienceMillis()).isEqualTo(1000);
        IntStream.range(0, 8).forEach(i -> latency.onSettled(30_000));
        assertThat(latency.patienceMillis()).isEqualTo(4000);
        assertThat(latency.furtherFlights()).isZero();
    }
}
