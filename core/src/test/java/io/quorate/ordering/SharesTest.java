package io.quorate.ordering;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.chain.Fixture;
import io.quorate.ledger.Ledger;
import io.quorate.message.ClientMessage;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SharesTest {
    private final Fixture cluster = Fixture.ofFour();
    private final Ledger ledger = new Ledger(cluster.view, 0);
    private final Shares shares = new Shares(cluster.host(1));
    private final ClientMessage.Read heavy = new ClientMessage.Read(0, 0, 0, Collections.nCopies(1000, new byte[0]));
    private final ClientMessage.Read light = new ClientMessage.Read(0, 0, 0, List.of(new byte[0]));
    private final Map<String, Long> pausedUntil = new HashMap<>();

    private boolean answers;
    private long answered;

    /** How many of twenty heavy messages a tick the flooder gets through, beside others who send at this rate. */
    private int floodBeside(int others, ClientMessage.Read message, int perTick) {
        int admitted = 0;
        for (int tick = 0; tick < 400; tick++) {
            int sent = send("flooder", heavy, 20);
            answered += answers ? sent * 1000L : 0;
            admitted += tick < 200 ? 0 : sent;
            IntStream.range(0, others).forEach(other -> send("other" + other, message, perTick));
            cluster.now += 50;
            shares.onTick(ledger, new Outlet.Executed(0, answered, Long.MAX_VALUE, false, ""));
        }
        return admitted;
    }

    private int send(String identity, ClientMessage.Read message, int times) {
        int sent = 0;
        for (; sent < times && cluster.now >= pausedUntil.getOrDefault(identity, 0L); sent++) {
            pausedUntil.put(identity, cluster.now + shares.charge(identity, message));
        }
        return sent;
    }

    @Test
    void aFloodIsHeldToAnEqualPartWhileOthersAreHungry() {
        assertThat(floodBeside(4, light, 20)).isBetween(250, 300);
        assertThat(shares.isHeldBack("flooder")).isTrue();
        assertThat(shares.isHeldBack("other0")).isFalse();
    }

    @Test
    void theShareIsOfWhatTheReplicaHasShownThatItCanDo() {
        answers = true;
        floodBeside(0, light, 0);
        IntStream.range(0, 20).forEach(round -> floodBeside(1, light, 20));
        assertThat(floodBeside(1, light, 20)).isBetween(1800, 2100);
    }

    @Test
    void nobodyIsHeldBackForClientsThatCallNowAndThen() {
        assertThat(floodBeside(4, light, 1)).isEqualTo(200 * 20);
    }

    @Test
    void equalsDoNotHoldEachOtherBack() {
        assertThat(floodBeside(4, heavy, 20)).isEqualTo(200 * 20);
    }
}
