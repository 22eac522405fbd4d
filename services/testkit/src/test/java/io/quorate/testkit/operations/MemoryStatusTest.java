package io.quorate.testkit.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.Command;
import io.quorate.Query;
import io.quorate.RefusedException;
import io.quorate.ReplicaStatus;
import io.quorate.Service;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.fixtures.HttpAnswer;
import io.quorate.testkit.fixtures.Polling;
import java.io.InputStream;
import java.io.OutputStream;
import org.junit.jupiter.api.Test;

/** What an operator is told of memory. */
class MemoryStatusTest {
    /** Says that it uses as many percent of its budget as the last command's byte. */
    private static final class Filler implements Service {
        private long used;

        @Override
        public byte[] execute(Command command) {
            used = command.memoryBudget() / 100 * command.payload()[0];
            return new byte[0];
        }

        @Override
        public long memoryUsed() {
            return used;
        }

        @Override
        public byte[] query(Query query) {
            return new byte[0];
        }

        @Override
        public void snapshot(OutputStream out) {}

        @Override
        public void restore(InputStream in) {}
    }

    @Test
    void statusMetricsAndThePageWarnBeforeTheBudgetIsReached() {
        try (LocalCluster cluster = LocalCluster.builder(Filler::new)
                .set("http.listen", "127.0.0.1")
                .set("memory.heap", "200MiB")
                .start()) {
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            client.invoke(new byte[] {50});
            Polling.until("the use is shown", () -> first(client).memoryUsed() == 25 << 20);
            assertThat(first(client).memoryBudget()).isEqualTo(50 << 20);
            assertThat(first(client).warnings()).isEmpty();

            client.invoke(new byte[] {90});

            Polling.until(
                    "the metrics warn",
                    () -> HttpAnswer.get(cluster.port(0), "/metrics").sum("quorate_warnings") == 1);
            assertThat(HttpAnswer.get(cluster.port(0), "/metrics").sum("quorate_memory_used_bytes"))
                    .isEqualTo(45 << 20);
            String warning = "uses 45 MiB of its memory budget of 50 MiB";
            assertThat(first(client).warnings()).singleElement().asString().contains(warning);
            assertThat(HttpAnswer.get(cluster.port(0), "/").text()).contains(warning);
        }
    }

    @Test
    void aRequestThatIsTooLargeForTheHeapIsRefusedWithTheCause() {
        try (LocalCluster cluster =
                LocalCluster.builder(Filler::new).set("memory.heap", "256MiB").start()) {
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            byte[] large = new byte[(4 << 20) + 1];

            assertThatThrownBy(() -> client.invoke(large))
                    .isInstanceOf(RefusedException.class)
                    .hasMessageContaining("the replicas' heap of 256 MiB allows 4194304");
            assertThatThrownBy(() -> client.query(large)).isInstanceOf(RefusedException.class);
            assertThat(client.invoke(new byte[4 << 20])).isEmpty();
        }
    }

    @Test
    void replicasInOneJvmShareItsHeap() {
        try (LocalCluster cluster = LocalCluster.builder(Filler::new).start()) {
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            client.invoke(new byte[] {0});
            long quarter = Runtime.getRuntime().maxMemory() / 4;

            Polling.until(
                    "each has a quarter",
                    () -> client.status().replicas().stream()
                            .allMatch(replica -> replica.memoryBudget() > 0 && replica.heap() <= quarter));
            assertThat(first(client).memoryBudget()).isBetween(1L, quarter / 2);
        }
    }

    private static ReplicaStatus first(Client client) {
        return client.status().replicas().get(0);
    }
}
