package io.quorate.testkit;

import static java.util.Objects.requireNonNull;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.FaultModel;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.Service;
import io.quorate.atomicfiles.FileTrees;
import io.quorate.scratch.FreePorts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster in this JVM, on real loopback sockets and real files. Thread-safe.
 *
 * <pre>{@code
 * try (LocalCluster cluster = LocalCluster.builder(Counter::new).start()) {
 *     Client client = cluster.client();
 *     client.invoke(command);
 *     cluster.restart(0);
 * }
 * }</pre>
 */
public final class LocalCluster implements AutoCloseable {
    private final Cluster keys;
    private final Map<Integer, Integer> ports;
    private final Supplier<? extends Service> services;
    private final Path directory;
    private final boolean temporary;
    private final Map<Integer, Replica> running = new TreeMap<>();
    private final List<Client> clients = new ArrayList<>();
    private @Nullable Administrator administrator;
    private boolean closed;

    private LocalCluster(Builder builder, Cluster keys, Map<Integer, Integer> ports, Path directory) {
        this.keys = keys;
        this.ports = new ConcurrentSkipListMap<>(ports);
        this.services = builder.services;
        this.directory = directory;
        this.temporary = builder.directory == null;
    }

    /** Starts describing a cluster. Each start of a replica asks the supplier for a service in its initial state. */
    public static Builder builder(Supplier<? extends Service> services) {
        return new Builder(requireNonNull(services, "services"));
    }

    /** The replicas' ids, ascending. */
    public List<Integer> ids() {
        return List.copyOf(ports.keySet());
    }

    /** The cluster directory, with {@code replica-ID/}, {@code client/} and {@code admin/}. */
    public Path directory() {
        return directory;
    }

    /** One replica's directory. */
    public Path directory(int id) {
        return directory.resolve("replica-" + known(id));
    }

    /** The loopback port that a replica is advertised at. */
    public int port(int id) {
        return requireNonNull(ports.get(known(id)));
    }

    /** Starts every replica that is not running. Calls wait by themselves until the replicas serve. */
    public synchronized void startAll() {
        ids().forEach(this::start);
    }

    /** Starts a replica from its files, unless it is running. */
    public synchronized Replica start(int id) {
        requireOpen();
        Replica replica = running.get(id);
        if (replica == null || replica.stopped().isDone()) {
            replica = Replica.start(directory(id), services.get());
            running.put(id, replica);
        }
        return replica;
    }

    /** Stops a replica cleanly, if it is running, and keeps its files. */
    public synchronized void stop(int id) {
        Replica replica = running.remove(known(id));
        if (replica != null) {
            replica.close();
        }
    }

    /** Stops a replica and starts it again, with a new service. */
    public synchronized Replica restart(int id) {
        stop(id);
        return start(id);
    }

    /**
     * A replica that was started, and may since have failed.
     *
     * @throws IllegalStateException if it was never started, or was stopped by {@link #stop}
     */
    public synchronized Replica replica(int id) {
        Replica replica = running.get(known(id));
        if (replica == null) {
            throw new IllegalStateException("Replica " + id + " is not running.");
        }
        return replica;
    }

    /** A new client with the identity {@code client}. It is closed with the cluster, if not before. */
    public Client client() {
        return connect(Client.builder());
    }

    /** A new client with an identity of this name. It is closed with the cluster, if not before. */
    public Client client(String name) {
        return connect(Client.builder().credentials(keys.client(name)));
    }

    /** Closes the clients, stops the replicas, and deletes the files unless the builder was given a directory. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        clients.forEach(Client::close);
        clients.clear();
        if (administrator != null) {
            administrator.close();
        }
        ids().forEach(this::stop);
        if (temporary) {
            delete(directory);
        }
    }

    /** The cluster's administrator, which is closed with it. Its calls may take a minute. */
    public synchronized Administrator administrator() {
        requireOpen();
        if (administrator == null) {
            administrator = Client.builder()
                    .directory(directory.resolve("admin"))
                    .timeout(Duration.ofMinutes(1))
                    .administer();
        }
        return administrator;
    }

    /** Registers a replica under a new id and starts it. It votes once it has caught up. */
    public synchronized Replica add(int id) {
        if (ports.containsKey(id)) {
            throw new IllegalArgumentException("This cluster has had a replica " + id + " already.");
        }
        int port = FreePorts.next();
        Replica.builder()
                .directory(directory.resolve("admin").resolve("replica"))
                .credentials(administrator()
                        .addReplica(id, InetAddress.getLoopbackAddress().getHostAddress(), port))
                .writeTo(directory.resolve("replica-" + id));
        ports.put(id, port);
        return start(id);
    }

    private synchronized Client connect(Client.Builder builder) {
        requireOpen();
        Client client = builder.directory(directory.resolve("client")).connect();
        clients.add(client);
        return client;
    }

    private void awaitVotes() {
        long deadlineNanos = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
        for (int id : ids()) {
            Replica replica = replica(id);
            while (replica.status().state() != ReplicaStatus.State.VOTING
                    && !replica.stopped().isDone()) {
                if (System.nanoTime() - deadlineNanos > 0) {
                    throw new IllegalStateException("A replica does not vote after a minute: " + replica.status());
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
            }
        }
    }

    private int known(int id) {
        if (!ports.containsKey(id)) {
            throw new IllegalArgumentException("There is no replica " + id + "; the ids are " + ids() + ".");
        }
        return id;
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The cluster is closed.");
        }
    }

    private static void delete(Path tree) {
        try {
            FileTrees.delete(tree);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The description of a local cluster. Not thread-safe. */
    public static final class Builder {
        private final Supplier<? extends Service> services;
        private final Map<String, String> settings = new LinkedHashMap<>(Map.of("http.listen", "off"));
        private int[] ids = {0, 1, 2, 3};
        private FaultModel model = FaultModel.BYZANTINE;
        private @Nullable Path directory;

        private Builder(Supplier<? extends Service> services) {
            this.services = services;
        }

        /** Sets the number of replicas, whose ids count from 0. The default is four. */
        public Builder replicas(int count) {
            return ids(IntStream.range(0, count).toArray());
        }

        /** Gives the replicas these ids. */
        public Builder ids(int... given) {
            ids = given.clone();
            return this;
        }

        /** Sets the fault model, which is Byzantine by default. */
        public Builder faultModel(FaultModel given) {
            model = given;
            return this;
        }

        /**
         * Sets a setting on the replicas or clients that it concerns. All defaults are the usual ones, except that
         * {@code http.listen} is off.
         */
        public Builder set(String key, String value) {
            settings.put(key, value);
            return this;
        }

        /**
         * Keeps the files in this empty directory instead of a temporary one. It is not deleted when the cluster
         * closes.
         */
        public Builder directory(Path given) {
            directory = given;
            return this;
        }

        /** Makes the keys and directories, and starts nothing. */
        public LocalCluster build() {
            Cluster.Builder description = Cluster.builder().faultModel(model);
            settings.forEach(description::set);
            Map<Integer, Integer> ports = new HashMap<>();
            for (int id : ids) {
                int port = FreePorts.next();
                description.replica(id, InetAddress.getLoopbackAddress().getHostAddress(), port);
                ports.put(id, port);
            }
            Cluster keys = description.build();
            LocalCluster cluster = new LocalCluster(this, keys, ports, directory == null ? scratch() : directory);
            return cluster.closingOnFailure(() -> keys.writeTo(cluster.directory));
        }

        /**
         * Builds the cluster, starts all its replicas, and waits until each votes or has stopped. The wait matters
         * because a replica that first starts after a decision has to rejoin, which counts as a fault that the test did
         * not mean to have.
         */
        public LocalCluster start() {
            LocalCluster cluster = build();
            return cluster.closingOnFailure(() -> {
                cluster.startAll();
                cluster.awaitVotes();
            });
        }

        private static Path scratch() {
            try {
                return Files.createTempDirectory("quorate-");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private LocalCluster closingOnFailure(Runnable step) {
        try {
            step.run();
            return this;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }
}
