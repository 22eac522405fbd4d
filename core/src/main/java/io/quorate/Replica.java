package io.quorate;

import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One running member of a cluster. Thread-safe. */
public interface Replica extends AutoCloseable {
    /** Starts the replica that a {@code replica-ID} directory describes; see {@link Builder#start}. */
    static Replica start(Path directory, Service service) {
        return builder().directory(directory).start(service);
    }

    /** Returns a new builder. */
    static Builder builder() {
        return BuilderLoader.fresh(Builder.class);
    }

    /** Returns this replica's current status. */
    ReplicaStatus status();

    /**
     * Completes when the replica has stopped: normally after {@link #close} or once it has been removed from the
     * cluster, else with the failure that stopped it.
     */
    CompletableFuture<Void> stopped();

    /** Stops the replica and frees its threads, port and files. Closing twice is harmless. */
    @Override
    void close();

    /** Configures a replica. Not thread-safe. */
    interface Builder {
        /** Takes credentials, settings and the data directory from a {@code replica-ID} directory. */
        Builder directory(Path directory);

        /** Gives the credentials, in place of a directory's. */
        Builder credentials(Credentials credentials);

        /**
         * Takes the private keys from a key store, in place of the setting {@code keys.file}. It must hold an EC key on
         * the curve secp256r1 under the alias {@code quorate-link} and an Ed25519 key under {@code quorate-vote}, and give
         * them out. The password is not kept.
         *
         * @throws ConfigurationException if it does not, or the password is wrong
         */
        Builder keyStore(KeyStore store, char[] password);

        /**
         * The public halves of the replica's own keys, as text for {@link Cluster.Builder#replica(int, String, int,
         * String)} or {@link Administrator#addReplica(int, String, int, String)}. It needs no credentials. Without a key
         * store, the keys are those in {@code keys.file}, which is made if it is missing.
         *
         * @throws ConfigurationException if the file cannot be read or made
         */
        String publicKeys();

        /**
         * Publishes the replica's meters in this registry too, until the replica stops. Their names start with {@code
         * quorate.}, and their tags {@code cluster} and {@code replica} keep several replicas apart. They are updated on the
         * replica's own threads, so the registry must not block.
         */
        Builder meterRegistry(MeterRegistry registry);

        /** Says where the log and checkpoints live, in place of a directory's {@code data/}. */
        Builder dataDirectory(Path directory);

        /** Sets a setting. This overrides the directory's file, and variables such as {@code QUORATE_LOG_MODE}. */
        Builder set(String key, String value);

        /** The value that the directory, the environment or {@link #set} gave a setting, if any did. */
        Optional<String> get(String key);

        /**
         * Prepares an empty data directory for the cluster's very first start, as {@link Cluster#writeTo} does. Never
         * format to replace a lost disk: a replica that finds no data rejoins by itself, and safely.
         *
         * @throws ConfigurationException if the data directory holds anything
         */
        Builder format();

        /**
         * Creates a {@code replica-ID} directory for a replica that is being added, with the credentials given to this
         * builder. The directory appears whole or not at all.
         *
         * <p>Its settings are copied from {@link #directory}, which may be any other replica's, and those given to
         * {@link #set} override them. The other replica's own address is not copied. Nor are fixed ports and outside
         * directories, if the new replica shares its host with another.
         *
         * @throws ConfigurationException if the directory holds anything, or cannot be written
         */
        void writeTo(Path directory);

        /**
         * Opens the storage, listens, and returns. The replica then restores the service, which must be in its initial
         * state, and connects to its peers, in any order and for as long as it takes.
         *
         * @throws ConfigurationException if a setting is wrong, the port is in use, the data directory is locked or
         *     belongs to another cluster or replica, or the replica has been removed
         */
        Replica start(Service service);

        /**
         * Like {@link #start}, but when the service fails {@linkplain LocalFailureException#temporary temporarily}, or
         * cannot be made for such a reason, the replica starts again with a fresh one, after pauses of up to 8 s and
         * for as long as it takes. It is down meanwhile. Do not change the builder afterwards.
         */
        Replica keepRunning(Supplier<? extends Service> services);
    }
}
