package io.quorate;

import java.nio.file.Path;

/**
 * Gives a cluster orders, with the key of its authority. Each is an ordered request, whose signature every replica
 * checks. Calls end as a {@link Client}'s do, and repeating one is harmless. Thread-safe.
 */
public interface Administrator extends AutoCloseable {
    /** Connects with the key in a cluster's {@code admin} directory; see {@link Client.Builder#administer}. */
    static Administrator connect(Path directory) {
        return Client.builder().directory(directory).administer();
    }

    /**
     * Issues a client identity. Any earlier one of this name stops working, as if it had been revoked.
     *
     * @throws ConfigurationException unless the name is 1 to 64 ASCII letters, digits, dots, underscores or hyphens
     */
    Credentials addClient(String name);

    /**
     * Issues a client identity into a directory for {@link Client#connect}, in place of the credentials there.
     *
     * @throws ConfigurationException if the directory cannot be written, in which case nothing was ordered
     */
    void addClient(String name, Path directory);

    /**
     * Bars every identity of this name, until the name is added again. Its sessions end, and no call that it starts
     * after this one returns can succeed.
     *
     * @return false if the name was never added or revoked, as one from {@link Cluster#client} or a misspelt one
     */
    boolean revokeClient(String name);

    /**
     * Orders a command of the service, which sees it as {@link Command#byAdministrator}, and waits for its result.
     * Whether repeating it is harmless is up to the service.
     */
    byte[] invoke(byte[] command);

    /** As {@link Client#backup}, whatever {@link Service#mayBackUp} says. */
    Backup backup(Path file, String service, Progress progress);

    /** Frees the threads and sockets. Closing twice is harmless. */
    @Override
    void close();
}
