package io.quorate.node;

import java.util.concurrent.Executor;

/**
 * The executors for a replica's three threads. Each must run its tasks one at a time, in order, and never inside the
 * call to {@code execute}.
 *
 * @param ordering runs consensus, and takes all input
 * @param execution runs the service
 * @param archive serves old decisions, checkpoints and backups from the disk
 */
public record ReplicaExecutors(Executor ordering, Executor execution, Executor archive) {}
