package io.quorate.testkit;

import static io.quorate.testkit.fixtures.MailboxService.bytes;
import static io.quorate.testkit.fixtures.MailboxService.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.WaitEndedException;
import io.quorate.testkit.fixtures.MailboxService;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Tests {@link SoloCluster}, and through it the rules for timers and parked commands, whose code it shares with real
 * replicas.
 */
class SoloClusterTest {
    private static final Duration HOUR = Duration.ofHours(1);

    private final SoloCluster<MailboxService> cluster = SoloCluster.of(MailboxService::new);
    private final Client client = cluster.client("ada");

    @Test
    void timersSurviveARestartAndFireAtTheirMomentsInOrder() {
        List<String> woken = new ArrayList<>();
        Instant start = cluster.time();
        for (String millis : List.of("500", "-7", "20")) {
            var unused = client.submit(bytes("sleep " + millis))
                    .thenRun(() -> woken.add(millis + " after " + start.until(cluster.time(), ChronoUnit.MILLIS)));
        }
        cluster.restart();
        cluster.advance(Duration.ofMillis(499));
        assertThat(woken).containsExactly("-7 after 1", "20 after 20");
        cluster.advance(HOUR);
        assertThat(woken).endsWith("500 after 500");
    }

    @Test
    void aCallPastItsDeadlineIsAbandonedAndGetsNoAnswer() {
        CompletableFuture<byte[]> brief = client.submit(bytes("take"));
        CompletableFuture<byte[]> patient = client.submit(bytes("take"), HOUR);
        cluster.advance(HOUR);
        assertThatThrownBy(brief::join).hasCauseInstanceOf(WaitEndedException.class);
        assertThat(text(client.invoke(bytes("put it")))).isEqualTo("true");
        assertThat(text(patient.join())).isEqualTo("it");
        assertThat(text(client.query(new byte[0]))).isEqualTo("0 waiting, abandoned");
    }

    @Test
    void aCommandThatThrowsIsNotParked() {
        assertThatThrownBy(() -> client.invoke(bytes("stumble"))).hasMessage("parked as true");
        long session = client.session();
        client.close();
        assertThat(text(cluster.client("bob").query(new byte[0]))).isEqualTo("0 waiting, ended " + session);
    }

    @Test
    void aSessionAndAnIdentityMayParkOnlySoManyCommands() {
        for (int session = 0; session < 4; session++) {
            Client one = cluster.client("ada");
            IntStream.range(0, 16_384)
                    .forEach(i -> assertThat(one.submit(bytes("take")).isDone()).isFalse());
            assertThatThrownBy(() -> one.invoke(bytes("take"))).isInstanceOf(RefusedException.class);
        }
        assertThatThrownBy(() -> client.invoke(bytes("take"))).isInstanceOf(RefusedException.class);
        assertThat(cluster.client("bob").submit(bytes("take"))).isNotDone();
        client.invoke(bytes("put room"));
        assertThat(client.submit(bytes("take"))).isNotDone();
    }
}
