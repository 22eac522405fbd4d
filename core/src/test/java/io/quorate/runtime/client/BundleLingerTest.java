package io.quorate.runtime.client;

import static io.quorate.runtime.client.BundleLinger.LONGEST_NANOS;
import static io.quorate.runtime.client.BundleLinger.QUIET_NANOS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BundleLingerTest {
    private final BundleLinger linger = new BundleLinger();

    @Test
    void aLoneCallerIsNeverHeld() {
        for (int call = 0; call < 3; call++) {
            assertThat(linger.onBurst(1, 0, 10L * call)).isZero();
            linger.onBurst(0, 1, 10L * call + 5);
        }
        assertThat(linger.onBurst(1, 0, 100)).isZero();
        assertThat(linger.onBurst(1, 1, 110)).isZero();
    }

    @Test
    void theBundleGoesOnceAllAreBackOrTheRestStayAway() {
        assertThat(linger.onBurst(0, 3, 0)).isPositive();
        assertThat(linger.onBurst(2, 0, 10)).isPositive();
        assertThat(linger.onBurst(1, 0, 20)).isZero();

        assertThat(linger.onBurst(0, 3, 100)).isPositive();
        assertThat(linger.onBurst(1, 0, 110)).isEqualTo(QUIET_NANOS);
        assertThat(linger.onBurst(0, 0, 110 + QUIET_NANOS)).isZero();
        assertThat(linger.onBurst(1, 0, 120 + QUIET_NANOS)).isZero();
    }

    @Test
    void aStreamOfCallsAndResultsCannotHoldItForLong() {
        long now = 0;
        while (linger.onBurst(1, 10, now) > 0) {
            now += 1000;
            assertThat(now).isLessThanOrEqualTo(LONGEST_NANOS);
        }
        assertThat(now).isEqualTo(LONGEST_NANOS);
    }
}
