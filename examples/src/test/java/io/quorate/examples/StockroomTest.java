package io.quorate.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.kv.KeyValueClient;
import io.quorate.kv.KeyValueStore;
import io.quorate.testkit.SoloCluster;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class StockroomTest {
    @Test
    void theDeliveryCountsOnceAndTheWatchSeesEachChange() throws InterruptedException {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        try (SoloCluster<KeyValueStore> cluster = SoloCluster.of(KeyValueStore::new)) {
            Stockroom.run(new KeyValueClient(cluster.client("ann")), new PrintStream(printed, true, UTF_8));
        }
        assertThat(printed.toString(UTF_8).lines())
                .containsExactly("left: 12", "ann set stock/apples to 15", "ann set stock/apples to 12");
    }
}
