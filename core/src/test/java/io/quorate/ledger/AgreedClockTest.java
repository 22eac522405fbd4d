package io.quorate.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class AgreedClockTest {
    private static final long START = 1_800_000_000_000L;
    private static final long HOUR = 3_600_000;

    @Property
    void agreedTimeNeitherGoesBackNorOutrunsTheDate(
            @ForAll List<@LongRange(min = -2 * HOUR, max = 2 * HOUR) Long> steps) {
        AgreedClock clock = AgreedClock.at(START);
        for (long step : steps) {
            AgreedClock next = clock.after(clock.dateMillis() + step);
            long passed = next.agreedMillis() - clock.agreedMillis();
            assertThat(passed).isBetween(0L, Math.max(0, step));
            assertThat(next.skippedMillis() - clock.skippedMillis()).isBetween(0L, passed);
            assertThat(next.leadMillis()).isNotNegative();
            clock = next;
        }
    }

    @Test
    void aSmallLeadIsGivenUpAtAMillisecondASecond() {
        AgreedClock clock = AgreedClock.at(START).after(START - 1000);

        clock = clock.after(clock.dateMillis() + 600_000);
        assertThat(clock.leadMillis()).isEqualTo(400);
        clock = clock.after(clock.dateMillis() + 600_000);
        assertThat(clock.leadMillis()).isZero();
        assertThat(clock.skippedMillis()).isZero();
    }

    @Test
    void aShutdownCountsInFullWhileTheLeadIsFarLonger() {
        AgreedClock clock = AgreedClock.at(START).after(START - 100 * HOUR).after(START - 99 * HOUR);

        assertThat(clock.agreedMillis()).isEqualTo(START + HOUR);
        assertThat(clock.skippedMillis()).isEqualTo(HOUR);
    }
}
