package io.quorate.runtime.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class InFlightLimitTest {
    @Test
    void aRequestLargerThanTheRoomFitsAlone() {
        InFlightLimit limit = new InFlightLimit();
        int weight = InFlightLimit.weight(new byte[InFlightLimit.BYTES + 1]);
        assertThat(limit.tryTake(weight)).isTrue();
        assertThat(limit.tryTake(1)).isFalse();
        limit.giveBack(1, weight);
        assertThat(limit.tryTake(1)).isTrue();
    }
}
