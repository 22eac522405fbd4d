package io.quorate.examples.tuples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.testkit.LocalCluster;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import io.quorate.tuples.service.TupleSpaceService;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RecipeExamplesTest {
    @Test
    void eachExampleDoesWhatItSays() throws InterruptedException {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream original = System.out;
        try (LocalCluster cluster =
                LocalCluster.builder(TupleSpaceService::new).replicas(1).start()) {
            new TupleSpace(cluster.client().withTimeout(Duration.ofMinutes(1))).out(Tuple.of("the cluster serves"));
            String client = cluster.directory().resolve("client").toString();
            System.setOut(new PrintStream(printed, true, UTF_8));
            LockExample.main(new String[] {client});
            LockExample.main(new String[] {client});
            ElectionExample.main(new String[] {client, "ada", "0"});
            ElectionExample.main(new String[] {client, "bob", "0"});
            BarrierExample.main(new String[] {client, "ada", "1"});
            WorkQueueExample.main(new String[] {client, "one", "two"});
        } finally {
            System.setOut(original);
        }
        assertThat(printed.toString(UTF_8).lines())
                .containsExactly("counted 1", "counted 2", "ada leads", "bob leads", "all are here", "ONE", "TWO");
    }
}
