package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.cli.Main;
import io.quorate.cli.TestCluster;
import io.quorate.cli.cluster.ReplicaLaunchLine;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.ProcessStopper;
import io.quorate.jdbc.QuorateDataSource;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Operation;
import io.quorate.kv.Range;
import io.quorate.kv.Transaction;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Terms;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Fills each service, on replicas that are real processes, until it refuses. The properties {@code full.heap}, {@code
 * full.services} and {@code full.bytes} give the replicas' JVM flags, the services, and the sizes of the values. Larger heaps need a longer {@code test.timeout}.
 */
class FullServiceIT {
    private static final String HEAP = System.getProperty("full.heap", "-Xmx256m -XX:+UseParallelGC");
    private static final AtomicInteger AUDITORS = new AtomicInteger();
    private static final int BATCH_ENTRIES = 4096;
    private static final int BATCH_BYTES = 1 << 20;

    /** One service's entries, which are numbered from 0. */
    private interface Entries {
        /** Adds all of these or none, and throws the service's own refusal. */
        void add(int first, int count, byte[] value) throws SQLException;

        long count() throws SQLException;

        byte[] read(int number) throws SQLException;

        void deleteAll(int valueBytes) throws SQLException;
    }

    static List<String> services() {
        return List.of(System.getProperty("full.services", "kv,tuples,sql").split(","));
    }

    @ParameterizedTest
    @MethodSource("services")
    void aFullServiceRefusesIsKilledRestartsReadsIsEmptiedAndTakesWritesAgain(String service, @TempDir Path scratch)
            throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            List<String> init = new ArrayList<>(List.of("init", "--base-port", Integer.toString(cluster.basePort)));
            init.addAll(
                    service.equals("portable")
                            ? List.of("--service", "sql", "--set", "sql.dialect=portable")
                            : List.of("--service", service));
            cluster.run(init.toArray(String[]::new)).succeeds();
            start(cluster);
            try (Client client = Client.connect(cluster.directory.client())) {
                Entries entries = entries(service, client.withTimeout(Duration.ofMinutes(2)));
                for (String bytes :
                        System.getProperty("full.bytes", "1,1000000").split(",", -1)) {
                    fillKillAndEmpty(cluster, service, entries, new byte[Integer.parseInt(bytes)]);
                }
                entries.add(0, 1, new byte[1]);
                assertThat(entries.count()).isOne();
                assertAllAgree(cluster);
            } finally {
                for (LocalReplica replica : cluster.directory.directories().all()) {
                    assertThat(replica.log()).content().doesNotContain("OutOfMemoryError");
                }
            }
        }
    }

    private static void fillKillAndEmpty(TestCluster cluster, String service, Entries entries, byte[] value)
            throws Exception {
        value[0] = 7;
        int count = fill(entries, value);
        assertThat(count).isPositive();
        JsonNode status = cluster.run("status", "--json").succeeds().json().at("/replicas/0");
        long residentBytes = peakResidentBytes(cluster);

        ProcessStopper.kill(cluster.processes());
        start(cluster);
        assertThat(entries.count()).isEqualTo(count);
        assertThat(entries.read(count - 1)).isEqualTo(value);
        assertThat(tryToAdd(entries, count, 1, value)).isFalse();
        assertAllAgree(cluster);

        // The audit has left a checkpoint of the full state, for a replica without files to fetch.
        residentBytes = Math.max(residentBytes, peakResidentBytes(cluster));
        ProcessStopper.kill(cluster.processes(3));
        cluster.wipe(3);
        start(cluster);
        assertAllAgree(cluster);

        entries.deleteAll(value.length);
        assertThat(entries.count()).isZero();
        assertThat(cluster.processes()).hasSize(4);
        System.out.printf(
                "%s with %s: refused after %,d values of %,d bytes; counted %s of %s bytes; peak resident %,d MiB%n",
                service,
                HEAP,
                count,
                value.length,
                status.get("memoryUsedBytes"),
                status.get("memoryBudgetBytes"),
                Math.max(residentBytes, peakResidentBytes(cluster)) >> 20);
    }

    /** Gives the number of entries, to which not one more can be added. */
    private static int fill(Entries entries, byte[] value) throws SQLException {
        int count = 0;
        for (int batch = Math.max(1, Math.min(BATCH_ENTRIES, BATCH_BYTES / value.length)); batch > 0; batch /= 2) {
            while (tryToAdd(entries, count, batch, value)) {
                count += batch;
            }
        }
        return count;
    }

    private static boolean tryToAdd(Entries entries, int first, int count, byte[] value) throws SQLException {
        try {
            entries.add(first, count, value);
            return true;
        } catch (RefusedException | SQLException e) {
            // With a heap of several gigabytes the default quota comes first.
            if (!String.valueOf(e.getMessage()).matches("(?s).*(is full|are full|its quota).*")) {
                throw e;
            }
            return false;
        }
    }

    private static void start(TestCluster cluster) throws IOException, InterruptedException {
        List<String> words = new ArrayList<>();
        words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        words.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError"));
        words.addAll(List.of(HEAP.split(" +")));
        words.addAll(List.of("-cp", ReplicaLaunchLine.classPath(), Main.class.getName()));
        List<LocalReplica.Launch> launches = new ArrayList<>();
        try {
            for (LocalReplica replica : cluster.directory.directories().all()) {
                if (!replica.isRunning()) {
                    launches.add(replica.launch(words));
                }
            }
            for (LocalReplica.Launch launch : launches) {
                while (!launch.replica().isRunning()) {
                    assertThat(launch.process().isAlive()).isTrue();
                    Thread.sleep(25);
                }
            }
        } catch (IOException | InterruptedException | AssertionError e) {
            launches.forEach(launch -> launch.process().destroyForcibly());
            throw e;
        }
        // This only waits until they serve. A replica that it had to start would have another heap.
        assertThat(cluster.run("up", "--json").succeeds().json().get("started")).isEmpty();
    }

    /** An audit has each replica write a checkpoint, and compares their digests. */
    private static void assertAllAgree(TestCluster cluster) {
        // An identity rests four times as long after an audit as the cluster does.
        String auditor = "auditor-" + AUDITORS.incrementAndGet();
        cluster.run("client", "add", auditor).succeeds();
        JsonNode audit = cluster.run("audit", "--as", auditor, "--json", "--timeout", "5m")
                .succeeds()
                .json();
        assertThat(audit.get("agree").asBoolean()).isTrue();
        assertThat(audit.get("replicas")).hasSize(4);
    }

    /** The highest of any running replica, or 0 where the system does not tell. */
    private static long peakResidentBytes(TestCluster cluster) throws IOException {
        long peak = 0;
        for (ProcessHandle process : cluster.processes()) {
            Path status = Path.of("/proc", Long.toString(process.pid()), "status");
            for (String line : Files.exists(status) ? Files.readAllLines(status) : List.<String>of()) {
                if (line.startsWith("VmHWM:")) {
                    peak = Math.max(peak, Long.parseLong(line.replaceAll("\\D", "")) << 10);
                }
            }
        }
        return peak;
    }

    private static Entries entries(String service, Client client) throws SQLException {
        return switch (service) {
            case "kv" -> new Keys(new KeyValueClient(client));
            case "tuples" -> new Tuples(new TupleSpace(client));
            default -> new Rows(new QuorateDataSource(client).getConnection());
        };
    }

    private record Keys(KeyValueClient store) implements Entries {
        @Override
        public void add(int first, int count, byte[] value) {
            store.run(Transaction.of(IntStream.range(first, first + count)
                    .mapToObj(number -> Operation.put(key(number), value))
                    .toList()));
        }

        @Override
        public long count() {
            return store.count(Range.all());
        }

        @Override
        public byte[] read(int number) {
            return store.get(key(number)).orElseThrow();
        }

        @Override
        public void deleteAll(int valueBytes) {
            store.delete(Range.all());
        }

        private static byte[] key(int number) {
            return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
        }
    }

    private record Tuples(TupleSpace space) implements Entries {
        private static final Pattern ALL = Pattern.of(Pattern.ANY, Pattern.ANY);

        @Override
        public void add(int first, int count, byte[] value) {
            space.outAll(
                    IntStream.range(first, first + count)
                            .mapToObj(number -> Tuple.of(number, value))
                            .toList(),
                    Terms.PLAIN);
        }

        @Override
        public long count() {
            return space.count(ALL);
        }

        @Override
        public byte[] read(int number) {
            return space.rdp(Pattern.of(number, Pattern.ANY)).orElseThrow().getBytes(1);
        }

        @Override
        public void deleteAll(int valueBytes) {
            int most = Math.max(1, Math.min(BATCH_ENTRIES, 4 * BATCH_BYTES / valueBytes));
            for (boolean more = true; more; ) {
                more = !space.inAll(ALL, most).isEmpty();
            }
        }
    }

    private record Rows(Connection connection) implements Entries {
        /** The whole table with the smallest heap. A larger one would pass the limit on a statement's work. */
        private static final int MOST_DELETED = 100_000;

        Rows {
            try (PreparedStatement create =
                    connection.prepareStatement("CREATE TABLE t (id INT PRIMARY KEY, v BLOB)")) {
                connection.setNetworkTimeout(Runnable::run, 120_000);
                create.execute();
            } catch (SQLException e) {
                throw new AssertionError(e);
            }
        }

        @Override
        public void add(int first, int count, byte[] value) throws SQLException {
            String rows = IntStream.range(0, count).mapToObj(i -> "(?, ?)").collect(Collectors.joining(", "));
            try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES " + rows)) {
                for (int i = 0; i < count; i++) {
                    insert.setInt(2 * i + 1, first + i);
                    insert.setBytes(2 * i + 2, value);
                }
                insert.executeUpdate();
            }
        }

        @Override
        public long count() throws SQLException {
            try (PreparedStatement query = connection.prepareStatement("SELECT COUNT(*) FROM t");
                    ResultSet rows = query.executeQuery()) {
                rows.next();
                return rows.getLong(1);
            }
        }

        @Override
        public byte[] read(int number) throws SQLException {
            try (PreparedStatement query = connection.prepareStatement("SELECT v FROM t WHERE id = " + number);
                    ResultSet rows = query.executeQuery()) {
                rows.next();
                return rows.getBytes(1);
            }
        }

        @Override
        public void deleteAll(int valueBytes) throws SQLException {
            try (PreparedStatement delete = connection.prepareStatement("DELETE FROM t WHERE id < ?")) {
                for (int below = MOST_DELETED; count() > 0; below += MOST_DELETED) {
                    delete.setInt(1, below);
                    delete.executeUpdate();
                }
            }
        }
    }
}
