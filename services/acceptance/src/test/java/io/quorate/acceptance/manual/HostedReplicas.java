package io.quorate.acceptance.manual;

import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.acceptance.EmbeddedCommand;
import io.quorate.fleet.local.LocalReplica;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Replicas on real sockets and files, but in this JVM: the manual starts some sixty, and a JVM takes seconds. */
final class HostedReplicas implements EmbeddedCommand.Host, AutoCloseable {
    private final Map<Path, Replica> running = new HashMap<>();
    private boolean closed;

    @Override
    public void start(List<LocalReplica> replicas) throws InterruptedException {
        for (Replica replica : replicas.stream().map(this::launch).toList()) {
            ManualTimeouts.await(
                    "a replica has recovered",
                    () -> replica.stopped().isDone() || replica.status().state() != ReplicaStatus.State.RECOVERING);
            if (replica.stopped().isDone()) {
                replica.stopped().join();
            }
        }
    }

    @Override
    public synchronized void stop(List<LocalReplica> replicas) {
        for (LocalReplica home : replicas) {
            Replica replica = running.remove(home.directory().normalize());
            if (replica != null) {
                replica.close();
            }
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        running.values().forEach(Replica::close);
        running.clear();
    }

    private synchronized Replica launch(LocalReplica home) {
        if (closed) {
            throw new IllegalStateException("The frame has ended.");
        }
        Path directory = home.directory().normalize();
        Replica replica = running.get(directory);
        if (replica == null || replica.stopped().isDone()) {
            try {
                replica = Replica.builder().directory(directory).keepRunning(EmbeddedCommand.service(directory));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            running.put(directory, replica);
        }
        return replica;
    }
}
