package io.quorate.cli;

import io.quorate.Replica;
import io.quorate.Service;
import io.quorate.cli.cluster.NewClusterOptions;
import io.quorate.cli.invocation.ClusterDirectory;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.kv.KeyValueStore;
import io.quorate.scratch.FreePorts;
import io.quorate.sql.SqlService;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs replicas and the common commands once, in one JVM, so that the JVM loads the classes that they use. The launcher
 * has the JVM write those classes to a class data sharing archive. Later processes map that archive, and start faster
 * than if they read and verified each class.
 */
public final class ClassArchiveWarmup {
    private static final int REPLICAS = 4;

    /** The user's command is waiting for this run, so it must not hang. It takes a few seconds on an idle machine. */
    private static final int LIMIT_MINUTES = 2;

    private static final String STATEMENTS = """
            CREATE TABLE t (id INT PRIMARY KEY, amount DECIMAL(9, 2), note VARCHAR(40));
            INSERT INTO t VALUES (1, 1.5, 'one');
            BEGIN;
            UPDATE t SET amount = amount + 1 WHERE id = 1;
            COMMIT;
            SELECT note, COUNT(*) FROM t WHERE amount > 0 GROUP BY note ORDER BY 1;""";

    private ClassArchiveWarmup() {}

    public static void main(String[] args) throws IOException {
        CompletableFuture.delayedExecutor(LIMIT_MINUTES, TimeUnit.MINUTES).execute(() -> {
            System.err.println("The rehearsal took over " + LIMIT_MINUTES + " minutes.");
            Runtime.getRuntime().halt(1);
        });
        exercise(REPLICAS, KeyValueStore::new, cluster -> {
            run(cluster, "kv", "put", "key", "value");
            run(cluster, "kv", "get", "key", "--json");
            run(cluster, "status");
        });
        exercise(1, SqlService::new, cluster -> run(cluster, "sql", "-e", STATEMENTS));
        exercise(1, SqlService::portable, cluster -> run(cluster, "sql", "-e", STATEMENTS));
        System.exit(0);
    }

    private static void exercise(int size, Supplier<Service> services, Consumer<ClusterDirectory> commands)
            throws IOException {
        ClusterDirectory cluster = new ClusterDirectory(Files.createTempDirectory("quorate-rehearsal"));
        List<Replica> replicas = new ArrayList<>();
        try {
            int basePort = FreePorts.run(size * NewClusterOptions.PORTS_PER_REPLICA);
            run(cluster, "init", "--replicas", Integer.toString(size), "--base-port", Integer.toString(basePort));
            for (LocalReplica replica : cluster.replicas(List.of())) {
                replicas.add(Replica.start(replica.directory(), services.get()));
            }
            commands.accept(cluster);
        } finally {
            replicas.forEach(Replica::close);
            cluster.clear();
            Files.delete(cluster.path());
        }
    }

    private static void run(ClusterDirectory cluster, String... words) {
        String[] line = Stream.concat(Stream.of("--cluster", cluster.path().toString()), Stream.of(words))
                .toArray(String[]::new);
        if (Main.run(line, InputStream.nullInputStream(), OutputStream.nullOutputStream(), System.err) != 0) {
            throw new IllegalStateException("The rehearsal failed at " + List.of(words) + ".");
        }
    }
}
