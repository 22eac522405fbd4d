package io.quorate.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RoomTest {
    @Test
    void aRequestLargerThanTheRoomFitsAlone() {
        Room room = new Room();
        int weight = Room.weight(new byte[Room.BYTES + 1]);
        assertThat(room.tryTake(weight)).isTrue();
        assertThat(room.tryTake(1)).isFalse();
        room.giveBack(1, weight);
        assertThat(room.tryTake(1)).isTrue();
    }
}
