package io.quorate;

import java.nio.file.Path;
import java.util.List;

/**
 * A newly created cluster: the keys of its authority and replicas, and its first list of members. Nothing is running
 * yet. Either write it to directories with {@link #writeTo}, or pass its credentials to the builders of replicas and
 * clients.
 */
public interface Cluster {
    /** Returns a new builder. */
    static Builder builder() {
        return BuilderLoader.fresh(Builder.class);
    }

    /** The replicas' ids, ascending. */
    List<Integer> replicaIds();

    /** The credentials of one replica, for {@link Replica.Builder#credentials}. */
    Credentials replica(int id);

    /** Issues a client identity with this name, for {@link Client.Builder#credentials}. */
    Credentials client(String name);

    /** The authority's credentials, for {@link Client.Builder#administer}. */
    Credentials administrator();

    /**
     * Writes {@code replica-ID/} for each replica, with formatted storage, and {@code client/} and {@code admin/}.
     *
     * @throws ConfigurationException if the directory exists and is not empty, or cannot be written
     */
    void writeTo(Path directory);

    /** Configures a new cluster. Not thread-safe. */
    interface Builder {
        /** Adds a replica, which the others and the clients reach at this host name or address, and port. */
        Builder replica(int id, String host, int port);

        /**
         * Adds a replica that has made its own keys, so that its credentials hold no private one.
         *
         * @param publicKeys from {@link Replica.Builder#publicKeys}
         */
        Builder replica(int id, String host, int port, String publicKeys);

        /**
         * Chooses the fault model, which is Byzantine by default. The cluster tolerates as many faults as its size
         * allows.
         */
        Builder faultModel(FaultModel model);

        /**
         * Sets the {@linkplain Step#serviceVersion agreed version} to start at. It is 1 by default. A restored cluster
         * uses its backup's version instead.
         */
        Builder serviceVersion(int version);

        /** Sets a setting in the directories that {@link Cluster#writeTo} writes, over the environment's value for it. */
        Builder set(String key, String value);

        /**
         * Starts the cluster from a backup's state. {@link #build} checks the whole file, and {@link Cluster#writeTo}
         * copies the state to every replica. Agreed time continues from the backup's. Positions jump far ahead, so that
         * none which the old cluster used after the backup is used again. Instances and sessions start from the
         * beginning.
         */
        Builder restore(Path backup, Progress progress);

        /**
         * Generates the cluster's keys.
         *
         * @throws ConfigurationException if a replica or a setting is unknown, out of range or contradictory
         */
        Cluster build();
    }
}
