package io.quorate.cli.cluster;

import io.quorate.Cluster;
import io.quorate.FaultModel;
import io.quorate.Replica;
import io.quorate.Service;
import io.quorate.cli.io.CommandFailure;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.ReplicaDirectories;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options that describe a new cluster: its replicas, addresses, service and settings. {@code init}, {@code up} and
 * {@code restore} share them. They are checked before anything is written, so a mistake leaves no directory behind.
 */
public final class NewClusterOptions {
    public static final int PORTS_PER_REPLICA = ReplicaDirectories.PORTS_PER_REPLICA;

    private static final int DEFAULT_REPLICAS = 4;
    private static final int DEFAULT_BASE_PORT = 11_000;
    private static final int MAX_PORT = 65_535;

    @Option(
            names = "--replicas",
            paramLabel = "N",
            description = "How many. Default: one for each host or file of keys, else 4.")
    @Nullable
    Integer replicas;

    @Option(
            names = "--service",
            paramLabel = "NAME",
            completionCandidates = ServiceResolver.Bundled.class,
            description = "kv (the default), tuples, sql, echo, or a class's name.")
    @Nullable
    String service;

    @Option(names = "--classpath", paramLabel = "PATH", description = "The jars and directories of that class.")
    public @Nullable String classPath;

    @Option(names = "--service-version", paramLabel = "N", description = "The version to start it at. Default: 1.")
    int serviceVersion = 1;

    @Option(names = "--fault-model", paramLabel = "MODEL", description = "byzantine (the default) or crash.")
    @Nullable
    FaultModel faultModel;

    @Option(
            names = "--base-port",
            paramLabel = "PORT",
            description = "Replica i listens on PORT + 10*i. Default: 11000.")
    public @Nullable Integer basePort;

    @Option(
            names = "--hosts",
            paramLabel = "HOST",
            split = ",",
            description = "Each replica's host, or one for all. Default: 127.0.0.1.")
    public List<String> hosts = new ArrayList<>();

    @Option(
            names = "--public-keys",
            paramLabel = "FILE",
            split = ",",
            description = "What `quorate keys` printed on each replica's host. Default: make the keys here.")
    List<Path> publicKeys = new ArrayList<>();

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting for quorate.properties.")
    Map<String, String> settings = new LinkedHashMap<>();

    /** Writes the new cluster's directory, and returns the replicas' ids. */
    public List<Integer> create(Path directory) throws IOException {
        Cluster cluster = describe().build();
        cluster.writeTo(directory);
        return cluster.replicaIds();
    }

    /**
     * Chooses the service for a restored cluster. By default it is the one that wrote the state. Another is refused,
     * since it would misread that state, unless the user says that the service has only been renamed.
     */
    public void continueService(String earlier, boolean renamed) throws IOException {
        String chosen = chosenSettings().get(ServiceResolver.SERVICE);
        if (chosen == null) {
            service = earlier;
        } else if (!renamed && !chosen.equalsIgnoreCase(earlier)) {
            throw CommandFailure.invalid("The state is of the service " + earlier + ", not of " + chosen
                    + ". If that is the same service under a new name, add --renamed.");
        }
    }

    /**
     * Fails if nothing names the service. The default will not do for replaying a log, because the wrong service
     * computes a wrong state, possibly without any error.
     */
    public void requireService() throws IOException {
        if (overEnvironment(chosenSettings()).apply(ServiceResolver.SERVICE).isEmpty()) {
            throw CommandFailure.invalid("The settings of these replicas name no service. Name theirs with --service.");
        }
    }

    /**
     * Finds the service on which a restored state is tried out. It ignores {@code sql.url}, so that the trial cannot
     * touch a replica's database.
     */
    public Supplier<Service> findService() throws IOException {
        UnaryOperator<String> valueOf = overEnvironment(chosenSettings());
        return ServiceResolver.find(key -> key.equals(SqlServiceSettings.URL) ? "" : valueOf.apply(key), Path.of(""));
    }

    /** Looks a setting up among the chosen ones, then in the environment. A missing setting is the empty string. */
    private static UnaryOperator<String> overEnvironment(Map<String, String> chosen) {
        Replica.Builder environment = Replica.builder();
        return key -> chosen.getOrDefault(key, environment.get(key).orElse(""));
    }

    /** Checks the options against each other, and returns a builder for the cluster that they describe. */
    public Cluster.Builder describe() throws IOException {
        int count = replicas != null
                ? replicas
                : hosts.size() > 1 ? hosts.size() : publicKeys.isEmpty() ? DEFAULT_REPLICAS : publicKeys.size();
        int firstPort = basePort != null ? basePort : DEFAULT_BASE_PORT;
        if (count < 1) {
            throw CommandFailure.invalid("--replicas must be at least 1.");
        }
        if (hosts.size() > 1 && hosts.size() != count) {
            throw CommandFailure.invalid("--hosts names " + hosts.size() + " hosts for " + count + " replicas.");
        }
        if (!publicKeys.isEmpty() && publicKeys.size() != count) {
            throw CommandFailure.invalid(
                    "--public-keys names " + publicKeys.size() + " files for " + count + " replicas.");
        }
        if (firstPort < 1 || firstPort + PORTS_PER_REPLICA * (count - 1L) > MAX_PORT) {
            throw CommandFailure.invalid("With --base-port " + firstPort + " and --replicas " + count
                    + ", not every port would be in 1 to " + MAX_PORT + ".");
        }
        Map<String, String> chosen = chosenSettings();
        UnaryOperator<String> valueOf = overEnvironment(chosen);
        String named = valueOf.apply(ServiceResolver.SERVICE);
        chosen.put(ServiceResolver.SERVICE, named.isEmpty() ? ServiceResolver.DEFAULT : named);
        Supplier<Service> unused = ServiceResolver.find(valueOf::apply, Path.of(""));
        if (count > 1
                && Set.copyOf(hosts).size() < count
                && ReplicaDirectories.isOutside(valueOf.apply(SqlServiceSettings.URL))) {
            throw CommandFailure.invalid("Replicas on one host would share that " + SqlServiceSettings.URL
                    + ", and each needs its own. Leave it out, and set it in each replica's quorate.properties.");
        }

        Cluster.Builder builder = Cluster.builder().serviceVersion(serviceVersion);
        if (faultModel != null) {
            builder.faultModel(faultModel);
        }
        for (int id = 0; id < count; id++) {
            String host = hosts.isEmpty() ? "127.0.0.1" : hosts.get(id % hosts.size());
            int port = firstPort + PORTS_PER_REPLICA * id;
            if (publicKeys.isEmpty()) {
                builder.replica(id, host.strip(), port);
            } else {
                builder.replica(id, host.strip(), port, PublicKeysFile.read(publicKeys.get(id)));
            }
        }
        chosen.forEach(builder::set);
        return builder;
    }

    /**
     * Fails if the options give a setting that differs from an existing replica's. The command line that made a cluster
     * can therefore start it again, but one that asks for a change is not silently ignored.
     */
    public void requireMatches(LocalReplica replica) throws IOException {
        Map<String, String> chosen = chosenSettings();
        if (chosen.isEmpty()) {
            return;
        }
        Replica.Builder existing = Replica.builder().directory(replica.directory());
        chosen.forEach((key, value) -> {
            Optional<String> actual = existing.get(key);
            if (!actual.equals(Optional.of(value))) {
                throw CommandFailure.invalid("The cluster exists, and replica " + replica.id() + " has "
                        + actual.map(text -> key + "=" + text).orElse("no value for " + key) + ", not " + value
                        + ". Options describe only a new cluster; edit its quorate.properties instead.");
            }
        });
    }

    /** Warns if there are too few replicas to tolerate a fault. Somebody who asks for a single replica knows that. */
    public Optional<String> warning(int count) {
        int least = faultModel == FaultModel.CRASH ? 3 : DEFAULT_REPLICAS;
        return count > 1 && count < least
                ? Optional.of("Warning: " + count + " replicas tolerate no fault; that takes " + least + ".")
                : Optional.empty();
    }

    boolean describesMembers() {
        return replicas != null || faultModel != null || basePort != null || !hosts.isEmpty() || !publicKeys.isEmpty();
    }

    private Map<String, String> chosenSettings() throws IOException {
        Map<String, String> chosen = new LinkedHashMap<>();
        settings.forEach((key, value) -> chosen.put(key.strip(), value.strip()));
        choose(chosen, ServiceResolver.SERVICE, service);
        choose(chosen, ServiceResolver.CLASSPATH, classPath);
        String given = chosen.get(ServiceResolver.CLASSPATH);
        if (given != null) {
            chosen.put(ServiceResolver.CLASSPATH, ServiceResolver.absolute(given));
        }
        return chosen;
    }

    private static void choose(Map<String, String> chosen, String key, @Nullable String value) {
        String other = value == null ? null : chosen.put(key, value);
        if (other != null && !other.equals(value)) {
            throw CommandFailure.invalid(
                    "The setting " + key + " is given both as " + other + " and as " + value + ".");
        }
    }
}
