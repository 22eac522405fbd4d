/**
 * Manages replicas as directories and processes on this host. The fleet and the {@code quorate} command share it, and
 * it is not API. Start with {@code ReplicaDirectories} and {@code LocalReplica}. It depends on the API and on the
 * core's atomic files.
 */
@NullMarked
package io.quorate.fleet.local;

import org.jspecify.annotations.NullMarked;
