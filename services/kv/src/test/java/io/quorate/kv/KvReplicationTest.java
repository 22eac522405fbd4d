package io.quorate.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.Step;
import io.quorate.kv.wire.KvRequest;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.ServiceCheck;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

class KvReplicationTest {
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    /** {@code -Dseeds=N} makes it a soak. */
    @Test
    void everyRequestIsLinearizableInASimulatedClusterWithFaults() {
        ServiceCheck.of(Impersonated::new, KvReplicationTest::command)
                .queries(random -> KvSampleRequests.read(random).encode())
                .seeds(0, Integer.getInteger("seeds", 10))
                .run();
    }

    @Test
    void aWatchSeesEachChangeOnceAndALeaseExpiresWhileReplicasRestart() throws InterruptedException {
        try (LocalCluster cluster = LocalCluster.builder(KeyValueStore::new)
                .set("checkpoint.period", "20")
                .start()) {
            KeyValueClient store = new KeyValueClient(cluster.client().withTimeout(PATIENCE));
            try (Watch watch = new KeyValueClient(cluster.client().withTimeout(PATIENCE)).watch(Range.key("n"))) {
                for (int sum = 1; sum <= 60; sum++) {
                    store.add("n", 1);
                    assertThat(watch.poll(PATIENCE).orElseThrow().text()).isEqualTo(Integer.toString(sum));
                    if (sum % 25 == 0) {
                        cluster.restart(sum / 25 - 1);
                    }
                }
                long lease = store.grantLease(Duration.ofSeconds(1));
                Throwable late = catchThrowable(() -> store.run(Operation.put("n", "leased", lease)));
                if (late != null) {
                    // A stall of the machine can outlast the lease, which then has expired by itself all the same.
                    assertThat(late).hasMessageContaining("has ended");
                    return;
                }
                assertThat(watch.poll(PATIENCE).orElseThrow().text()).isEqualTo("leased");
                assertThat(watch.poll(PATIENCE).orElseThrow().isDeletion()).isTrue();
            }
        }
    }

    private static byte[] command(RandomGenerator random) {
        KvRequest request = KvSampleRequests.any(random);
        boolean ruling = request instanceof KvRequest.Configure
                || request instanceof KvRequest.SetGrants
                || request instanceof KvRequest.RevokeAllLeases
                || request instanceof KvRequest.ListGrants;
        byte[] payload = request.encode();
        byte[] signed = Arrays.copyOf(payload, payload.length + 1);
        signed[payload.length] = (byte) (ruling ? 0 : random.nextInt(1, 3));
        return signed;
    }

    /** The simulator has no administrator of a service, so here a command's last byte says whose it is. */
    private static final class Impersonated implements Service {
        private static final List<String> CALLERS = List.of("@admin", "ann", "bob");

        private final KeyValueStore store = new KeyValueStore();

        @Override
        public byte[] execute(Command command) {
            byte[] signed = command.payload();
            int caller = Math.floorMod(signed[signed.length - 1], CALLERS.size());
            return store.execute((Command) Proxy.newProxyInstance(
                    Command.class.getClassLoader(),
                    new Class<?>[] {Command.class},
                    (proxy, method, arguments) -> switch (method.getName()) {
                        case "payload" -> Arrays.copyOf(signed, signed.length - 1);
                        case "caller" -> CALLERS.get(caller);
                        case "byAdministrator" -> caller == 0;
                        default -> method.invoke(command, arguments);
                    }));
        }

        @Override
        public byte[] query(Query query) {
            return store.query(query);
        }

        @Override
        public void onTimer(long timer, Step step) {
            store.onTimer(timer, step);
        }

        @Override
        public void onAbandoned(long ticket, Step step) {
            store.onAbandoned(ticket, step);
        }

        @Override
        public void snapshot(OutputStream out) throws IOException {
            store.snapshot(out);
        }

        @Override
        public void restore(InputStream in) throws IOException {
            store.restore(in);
        }

        @Override
        public boolean executesEarly() {
            return store.executesEarly();
        }
    }
}
