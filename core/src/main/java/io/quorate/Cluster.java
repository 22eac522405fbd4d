package io.quorate;

import java.nio.file.Path;
import java.util.List;

/** A new cluster's keys and first view, held in memory until they are written out or handed to builders. */
public interface Cluster {
    /** Starts describing a cluster. */
    static Builder builder() {
        return Builders.fresh(Builder.class);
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

    /** The description of a cluster. Not thread-safe. */
    interface Builder {
        /** Adds a replica, which the others and the clients reach at this host name or address, and port. */
        Builder replica(int id, String host, int port);

        /**
         * Adds a replica that has made its own keys, so that its credentials hold no private one.
         *
         * @param publicKeys from {@link Replica.Builder#publicKeys}
         */
        Builder replica(int id, String host, int port, String publicKeys);

        /** Byzantine by default. The cluster tolerates as many faults as its size allows. */
        Builder faultModel(FaultModel model);

        /** The {@linkplain Step#serviceVersion agreed version} to start at: 1 by default, and a backup's own for it. */
        Builder serviceVersion(int version);

        /** Sets a setting in the directories that {@link Cluster#writeTo} writes, over the environment's value for it. */
        Builder set(String key, String value);

        /**
         * Starts the cluster from a backup's state. {@link #build} checks the whole file, and {@link Cluster#writeTo}
         * copies the state to every replica. Agreed time goes on, positions leap ahead, and instances and sessions
         * start afresh.
         */
        Builder restore(Path backup, Progress progress);

        /**
         * Makes fresh keys.
         *
         * @throws ConfigurationException if a replica or a setting is unknown, out of range or contradictory
         */
        Cluster build();
    }
}
