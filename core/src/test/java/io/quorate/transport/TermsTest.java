package io.quorate.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.chain.Limits;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TermsTest {
    @Test
    void anIdentityThatHoldsAllItMayLeavesRoomForAnothersLargestFrame() {
        Terms all = Terms.towardsClients(Platform.best(), 16 * Limits.MIB);
        Terms greedy = all.forIdentity();
        long frames = IntStream.range(0, 100)
                .filter(i -> new Allowance(greedy.arriving()).take(all.frameBytes(), Long.MAX_VALUE))
                .count();

        assertThat(frames).isEqualTo(6);
        assertThat(new Allowance(all.forIdentity().arriving()).take(all.frameBytes(), Long.MAX_VALUE))
                .isTrue();
    }
}
