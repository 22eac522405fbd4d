package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.kv.Entry;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Operation;
import io.quorate.kv.Range;
import io.quorate.kv.Transaction;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * The experiment {@code kv-rewind}. One identity overwrites and deletes all keys of a store, and all replicas are
 * killed and restarted. Rewinding that identity's changes must then restore every byte.
 */
final class KeyValueRewindExperiment {
    private static final int KEYS = 100_000;
    private static final int BATCH = 2000;

    private KeyValueRewindExperiment() {}

    static void run(ExperimentOptions options, Map<String, Object> results) throws IOException, InterruptedException {
        try (ProcessCluster cluster = options.processes("kv-rewind")) {
            cluster.init("kv");
            cluster.up();
            cluster.command("kv", "configure", "--retention", "1d");
            cluster.command("client", "add", "thief", "--all");
            try (Client client = cluster.connect()) {
                KeyValueClient store = new KeyValueClient(client);
                write(store, KEYS, 0);
                long revision = store.status().revision();
                ruin(cluster);
                results.put("intactBefore", intact(store));
                for (int id : ProcessCluster.IDS) {
                    cluster.kill(id);
                }
                cluster.up();
                long startMillis = ExperimentClock.millis();
                cluster.command("kv", "rewind", "--by", "thief", "--to", Long.toString(revision));
                results.put("rewindSeconds", ExperimentClock.secondsSince(startMillis));
                int intact = intact(store);
                long keys = store.count(Range.all());
                results.put("intactAfter", intact);
                results.put("keysAfter", keys);
                if (intact != KEYS || keys != KEYS) {
                    throw new IllegalStateException("The rewind did not restore the " + KEYS + " keys, and only them.");
                }
            }
        }
    }

    /**
     * As the thief, overwrites every key, adds some new ones, deletes all the original keys, and then writes a tenth of
     * them again.
     */
    private static void ruin(ProcessCluster cluster) {
        try (Client client = Client.connect(cluster.root().resolve("cluster/clients/thief"))) {
            KeyValueClient store = new KeyValueClient(client.withTimeout(Duration.ofMinutes(2)));
            write(store, KEYS + BATCH, 1);
            store.delete(Range.all().before(key(KEYS)));
            write(store, KEYS / 10, 2);
        }
    }

    private static void write(KeyValueClient store, int keys, int version) {
        for (int from = 0; from < keys; from += BATCH) {
            store.run(Transaction.of(IntStream.range(from, from + BATCH)
                    .mapToObj(i -> Operation.put(key(i), value(i, version)))
                    .toList()));
        }
    }

    private static int intact(KeyValueClient store) {
        int intact = 0;
        for (Entry entry : store.scan(Range.all())) {
            intact += Arrays.equals(
                            entry.value(), value(ByteBuffer.wrap(entry.key()).getInt(), 0))
                    ? 1
                    : 0;
        }
        return intact;
    }

    private static byte[] key(int number) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
    }

    /** Returns 8 to 200 random bytes, which depend only on the arguments. */
    private static byte[] value(int number, int version) {
        SplittableRandom random = new SplittableRandom(3L * number + version);
        byte[] value = new byte[random.nextInt(8, 201)];
        random.nextBytes(value);
        return value;
    }
}
