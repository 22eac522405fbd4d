package io.quorate.accounting;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.host.ClientConnectionId;
import io.quorate.message.ClientMessage.Read;
import io.quorate.message.ClientMessage.Submit;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.ClusterFixture;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IdentityAccountsTest {
    private static final Read HEAVY = new Read(0, 0, 0, Collections.nCopies(1000, new byte[0]));
    private static final Read LIGHT = new Read(0, 0, 0, List.of(new byte[0]));

    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final IdentityAccounts accounts = new IdentityAccounts(cluster.host(1));
    private boolean answers;
    private long answered;
    private long decided;
    private long executed;

    private static ClientConnectionId caller(String identity) {
        return new ClientConnectionId(1, identity, Digest.ZERO);
    }

    private int send(String identity, Read message, int times) {
        int sent = 0;
        for (; sent < times && !cluster.isPaused(identity); sent++) {
            accounts.of(identity).onMessage(caller(identity), message, decided);
            accounts.enforce(accounts.of(identity));
        }
        return sent;
    }

    private void tick() {
        cluster.now += 50;
        accounts.onTick(decided, executed, answered, session -> 0);
    }

    /** How many of twenty heavy messages a tick the flooder gets through, beside others who send at this rate. */
    private int floodBeside(int others, Read message, int perTick) {
        int admitted = 0;
        for (int tick = 0; tick < 400; tick++) {
            int sent = send("flooder", HEAVY, 20);
            answered += answers ? sent * 1000L : 0;
            admitted += tick < 200 ? 0 : sent;
            IntStream.range(0, others).forEach(other -> send("other" + other, message, perTick));
            tick();
        }
        return admitted;
    }

    private void letAnotherCompete() {
        for (int tick = 0; tick < 20; tick++) {
            send("ada", LIGHT, 1);
            send("bob", LIGHT, 20);
            tick();
        }
    }

    /** For how long, from now on, ada is not read while bob goes on calling. */
    private long pausedMillis() {
        long start = cluster.now;
        do {
            send("bob", LIGHT, 20);
            tick();
        } while (cluster.isPaused("ada"));
        return cluster.now - start;
    }

    @Test
    void aFloodIsHeldToAnEqualPartWhileOthersCompete() {
        assertThat(floodBeside(4, LIGHT, 20)).isBetween(250, 300);
        assertThat(accounts.of("flooder").isHeldBack()).isTrue();
        assertThat(accounts.of("other0").isHeldBack()).isFalse();
    }

    @Test
    void theShareIsOfWhatTheReplicaHasShownThatItCanDo() {
        answers = true;
        floodBeside(0, LIGHT, 0);
        IntStream.range(0, 20).forEach(round -> floodBeside(1, LIGHT, 20));
        assertThat(floodBeside(1, LIGHT, 20)).isBetween(1800, 2100);
    }

    @Test
    void nobodyIsHeldBackForClientsThatCallNowAndThen() {
        assertThat(floodBeside(4, LIGHT, 1)).isEqualTo(200 * 20);
    }

    @Test
    void aBundleThatCannotBeOrderedHoldsNobodyBack() {
        Submit afterAGap = new Submit(cluster.requests(new SessionId(0, 0), 7), 0, false);
        for (int tick = 0; tick < 400; tick++) {
            if (tick % 60 == 0) {
                accounts.of("eve").onMessage(caller("eve"), afterAGap, decided);
            }
            assertThat(send("ada", HEAVY, 20)).isEqualTo(20);
            executed = decided += 3;
            tick();
        }
    }

    @Test
    void equalsDoNotHoldEachOtherBack() {
        assertThat(floodBeside(4, HEAVY, 20)).isEqualTo(200 * 20);
    }

    @Test
    void twoThatFloodTogetherDoNotRaiseEachOthersLimit() {
        int admitted = 0;
        for (int tick = 0; tick < 400; tick++) {
            admitted += send("eve", HEAVY, 20) + send("mal", HEAVY, 20);
            send("bob", LIGHT, 20);
            tick();
        }
        assertThat(admitted).isLessThan(400 * 40 / 6);
    }

    @Test
    void callersThatShareAClientAndWaitForEachInstanceAreNeverHeldBack() {
        Read ofAllCallers = new Read(0, 0, 0, Collections.nCopies(64, new byte[0]));
        for (int tick = 0; tick < 100; tick++) {
            for (int instance = 0; instance < 200; instance++) {
                executed = ++decided;
                assertThat(send("ada", ofAllCallers, 1)).isOne();
            }
            send("bob", LIGHT, 20);
            tick();
        }
    }

    @Test
    void largeResultsOfSmallRequestsArePaidFor() {
        letAnotherCompete();
        accounts.of("ada").beginWork(1, 16);
        accounts.of("ada").endWork(15L * ProtocolLimits.MIB);
        assertThat(pausedMillis()).isBetween(800L, 1200L);
    }

    @Test
    void aResultThatIsSentAgainComesOutOfTheShareToo() {
        letAnotherCompete();
        accounts.of("ada").onSentAgain(15L * ProtocolLimits.MIB);
        assertThat(accounts.of("ada").isWasteful()).isFalse();
        assertThat(pausedMillis()).isBetween(800L, 1200L);
    }

    @Test
    void theServicesTimeIsPaidForBeyondAPauseOfTheProcess() {
        letAnotherCompete();
        accounts.of("ada").beginWork(1, 16);
        cluster.now += 200;
        accounts.of("ada").endWork(0);
        assertThat(pausedMillis()).isEqualTo(50);

        accounts.of("ada").beginWork(1, 16);
        cluster.now += 900;
        accounts.of("ada").endWork(0);
        assertThat(pausedMillis()).isBetween(1000L, 2000L);
    }

    @Test
    void noMoreIsReadFromAnIdentityWhoseSlowRequestsWaitToRun() {
        letAnotherCompete();
        accounts.of("ada").onDecided(++decided, 100);
        accounts.of("ada").beginWork(1, 16);
        tick();
        assertThat(cluster.isPaused("ada")).isTrue();
        assertThat(cluster.isPaused("bob")).isFalse();
    }

    @Test
    void wasteIsLimitedEvenIfNobodyElseWaits() {
        send("ada", LIGHT, 1);
        IntStream.range(0, 4).forEach(repeat -> accounts.of("ada").onWasted(15L * ProtocolLimits.MIB));
        tick();
        assertThat(accounts.of("ada").isWasteful()).isTrue();
        assertThat(cluster.isPaused("ada")).isTrue();
    }

    @Test
    void theOldKeyOfAReissuedIdentitySpendsNothingOfItsOwners() {
        IntStream.range(0, 10_000)
                .forEach(forgery -> accounts.ofRevoked(caller("ada")).onRejected());
        assertThat(accounts.ofRevoked(caller("ada")).isWasteful()).isTrue();
        assertThat(accounts.of("ada").isWasteful()).isFalse();
    }
}
