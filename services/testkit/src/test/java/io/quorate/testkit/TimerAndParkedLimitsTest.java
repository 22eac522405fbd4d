package io.quorate.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.Command;
import io.quorate.Query;
import io.quorate.RefusedException;
import io.quorate.Service;
import io.quorate.Step;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Timers and parked commands follow the heap, and a full pool refuses only those who filled it. */
class TimerAndParkedLimitsTest {
    private static final byte[] TIMER = {0};
    private static final byte[] PARK = {1};
    private static final int FEWEST = 1024;

    /** Sets a timer that repeats, or parks. */
    private static final class Hoarder implements Service {
        int fired;

        @Override
        public byte[] execute(Command command) {
            if (command.payload()[0] == TIMER[0]) {
                command.setTimer(command.position(), command.time().plusSeconds(1));
            } else {
                command.park();
            }
            return new byte[0];
        }

        @Override
        public void onTimer(long timer, Step step) {
            step.setTimer(timer, step.time().plusSeconds(1));
            fired++;
        }

        @Override
        public byte[] query(Query query) {
            return ByteBuffer.allocate(Long.BYTES).putLong(query.memoryBudget()).array();
        }

        @Override
        public void snapshot(OutputStream out) {}

        @Override
        public void restore(InputStream in) {}
    }

    private final SoloCluster<Hoarder> cluster = SoloCluster.of(Hoarder::new);
    private final Client greedy = cluster.client("greedy");
    private final Client modest = cluster.client("modest");

    @Test
    void aServiceSeesTheBudgetThatWasSet() {
        for (long bytes : new long[] {1, 12_345, 64 << 20, (1L << 32) + 1}) {
            cluster.setMemoryBudget(bytes);
            assertThat(ByteBuffer.wrap(modest.query(TIMER)).getLong()).isEqualTo(bytes);
        }
    }

    @Test
    void whoeverFillsTheTimersIsRefusedAlsoAfterTheyFireAndARestart() {
        cluster.setMemoryBudget(1024);
        for (int i = 0; i < FEWEST; i++) {
            greedy.invoke(TIMER);
        }
        modest.invoke(TIMER);
        cluster.restart();
        cluster.advance(Duration.ofSeconds(2));

        assertThat(cluster.service().fired).isEqualTo(2 * (FEWEST + 1));
        assertThatThrownBy(() -> cluster.client("greedy").invoke(TIMER)).isInstanceOf(RefusedException.class);
        assertThat(modest.invoke(TIMER)).isEmpty();
    }

    @Test
    void whoeverFillsTheParkedCommandsIsRefusedInEverySession() {
        cluster.setMemoryBudget(1024);
        for (int i = 0; i < FEWEST; i++) {
            assertThat(greedy.submit(PARK)).isNotDone();
        }

        CompletableFuture<byte[]> more = cluster.client("greedy").submit(PARK);

        assertThat(more).isDone();
        assertThatThrownBy(more::join).hasCauseInstanceOf(RefusedException.class);
        assertThat(modest.submit(PARK)).isNotDone();
    }
}
