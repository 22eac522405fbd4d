package io.quorate.fleet;

import java.nio.file.Path;

/**
 * One replica, as a provisioner sees it.
 *
 * @param id its id in the cluster
 * @param host the name or address at which the others reach it
 * @param port the port at which they reach it
 * @param directory its {@code replica-ID} directory on the fleet's host. For a replica that the fleet has added it
 *     holds the keys and settings, to be run there or copied.
 */
public record Site(int id, String host, int port, Path directory) {}
