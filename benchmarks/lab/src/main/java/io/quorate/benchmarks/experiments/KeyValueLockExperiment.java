package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Lock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The experiment {@code kv-lock}. Eight processes contend for one lock of the key-value store while one leader after
 * another is killed. It fails if two processes ever hold the lock at once, or if one never gets it.
 */
final class KeyValueLockExperiment {
    private static final int CONTENDERS = 8;
    private static final int HOLDS_BETWEEN_STEPS = 10 * CONTENDERS;
    private static final long HOLD_MILLIS = 10;
    private static final long POLL_MILLIS = 50;

    private KeyValueLockExperiment() {}

    static void run(ExperimentOptions options, Map<String, Object> results) throws IOException, InterruptedException {
        try (ProcessCluster cluster = options.processes("kv-lock")) {
            cluster.init("kv");
            cluster.up();
            Path file = Files.createFile(cluster.root().resolve("holds"));
            for (int i = 0; i < CONTENDERS; i++) {
                cluster.java(
                        List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx128m"),
                        KeyValueLockExperiment.class.getName(),
                        options.out.resolve("contenders.log"),
                        cluster.root().resolve("cluster/client").toString(),
                        file.toString());
            }
            List<Integer> killed = new ArrayList<>();
            try (Client client = cluster.connect()) {
                awaitHolds(file, options);
                for (int round = 0; round < options.rounds; round++) {
                    int leader = client.status().leader();
                    ExperimentClock.say("Killing replica " + leader + ", the leader.");
                    cluster.kill(leader);
                    killed.add(leader);
                    awaitHolds(file, options);
                    cluster.up(ProcessCluster.javaOptions(), List.of(leader));
                    awaitHolds(file, options);
                }
            }
            results.put("leadersKilled", killed);
            results.put("holds", LockHoldFile.read(file).size());
            results.put("holders", LockHoldFile.read(file).stream().distinct().count());
        }
    }

    /** Waits until the lock has changed hands many more times, and every contender has had it. */
    private static void awaitHolds(Path file, ExperimentOptions options) throws IOException, InterruptedException {
        int before = LockHoldFile.read(file).size();
        for (long startMillis = ExperimentClock.millis();
                ExperimentClock.secondsSince(startMillis) < options.patienceSeconds; ) {
            List<Long> holders = LockHoldFile.read(file);
            List<Long> since = holders.subList(before, holders.size());
            if (since.size() >= HOLDS_BETWEEN_STEPS && Set.copyOf(since).size() == CONTENDERS) {
                return;
            }
            Thread.sleep(POLL_MILLIS);
        }
        throw new IllegalStateException("Not every contender got the lock. See contenders.log in " + options.out + ".");
    }

    /**
     * Runs one contending process, given a client's directory and the path of the {@link LockHoldFile} file. It exits when the
     * experiment does.
     */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path file = Path.of(arguments[1]);
        ProcessHandle experiment = ProcessHandle.current().parent().orElseThrow();
        try (Client client = Client.connect(Path.of(arguments[0]))) {
            KeyValueClient store = new KeyValueClient(client.withTimeout(Duration.ofMinutes(1)));
            while (experiment.isAlive()) {
                try (Lock lock = store.lock("one", Duration.ofSeconds(10))) {
                    LockHoldFile.append(file, "begin", lock.token());
                    Thread.sleep(HOLD_MILLIS);
                    LockHoldFile.append(file, "end", lock.token());
                }
            }
        }
    }
}
