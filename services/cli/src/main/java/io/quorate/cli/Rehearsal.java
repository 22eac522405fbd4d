package io.quorate.cli;

import io.quorate.Replica;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.kv.KeyValueStore;
import io.quorate.scratch.FreePorts;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs replicas and the common commands once, in one JVM. The launcher has the JVM archive the classes that this
 * loads, and later processes map them instead of reading and verifying them.
 */
public final class Rehearsal {
    private static final int REPLICAS = 4;

    private Rehearsal() {}

    public static void main(String[] args) throws IOException {
        ClusterDirectory cluster = new ClusterDirectory(Files.createTempDirectory("quorate-rehearsal"));
        List<Replica> replicas = new ArrayList<>();
        try {
            run(
                    cluster,
                    "init",
                    "--base-port",
                    Integer.toString(FreePorts.run(REPLICAS * ClusterOptions.PORTS_PER_REPLICA)));
            for (LocalReplica replica : cluster.replicas(List.of())) {
                replicas.add(Replica.start(replica.directory(), new KeyValueStore()));
            }
            run(cluster, "kv", "put", "key", "value");
            run(cluster, "kv", "get", "key", "--json");
            run(cluster, "status");
        } finally {
            replicas.forEach(Replica::close);
            cluster.clear();
            Files.delete(cluster.path());
        }
        System.exit(0);
    }

    private static void run(ClusterDirectory cluster, String... words) {
        String[] line = Stream.concat(Stream.of("--cluster", cluster.path().toString()), Stream.of(words))
                .toArray(String[]::new);
        if (Main.run(line, InputStream.nullInputStream(), OutputStream.nullOutputStream(), System.err) != 0) {
            throw new IllegalStateException("The rehearsal failed at " + List.of(words) + ".");
        }
    }
}
