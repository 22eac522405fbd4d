package io.quorate.testkit;

import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.Progress;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.scratch.FreePorts;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** A cluster made from a backup, and running in this JVM. */
final class Restored implements AutoCloseable {
    final Map<Integer, Replica> replicas = new TreeMap<>();
    final Client client;
    private final Path directory;

    Restored(Path backup, Path directory, int size) {
        this.directory = directory;
        Cluster cluster = describe(size).restore(backup, Progress.NONE).build();
        cluster.writeTo(directory);
        cluster.replicaIds().forEach(this::start);
        Waits.until(
                "all vote",
                () -> replicas.values().stream()
                        .allMatch(replica -> replica.status().state() == ReplicaStatus.State.VOTING));
        client = Client.builder()
                .directory(directory.resolve("client"))
                .timeout(Waits.PATIENT)
                .connect();
    }

    static Cluster.Builder describe(int size) {
        Cluster.Builder builder = Cluster.builder();
        for (int id = 0; id < size; id++) {
            builder.replica(id, "127.0.0.1", FreePorts.next());
        }
        return builder;
    }

    Replica start(int id) {
        Replica replica = Replica.start(directory.resolve("replica-" + id), new Ballast());
        replicas.put(id, replica);
        return replica;
    }

    @Override
    public void close() {
        client.close();
        replicas.values().forEach(Replica::close);
    }
}
