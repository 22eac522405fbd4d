package io.quorate.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.host.Caller;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SeatsTest {
    @Test
    void anIdentityThatFillsEverySeatMakesWayForOthersUntilTheyAreLevel() {
        Seats seats = new Seats(4);
        IntStream.range(0, 4)
                .forEach(number -> assertThat(seats.take(caller(number, "eve"))).isNull());
        assertThat(seats.hasRoomFor("eve")).isFalse();

        for (int number = 0; number < 2; number++) {
            assertThat(seats.hasRoomFor("ada")).isTrue();
            assertThat(seats.take(caller(10 + number, "ada"))).isEqualTo(caller(number, "eve"));
            seats.leave(caller(number, "eve"));
        }
        assertThat(seats.hasRoomFor("ada")).isFalse();
        seats.leave(caller(3, "eve"));
        assertThat(seats.hasRoomFor("ada")).isTrue();
    }

    private static Caller caller(long connection, String identity) {
        return new Caller(connection, identity, Digest.ZERO);
    }
}
