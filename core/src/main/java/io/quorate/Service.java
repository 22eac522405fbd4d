package io.quorate;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * A deterministic state machine, of which every replica runs a copy.
 *
 * <p>A replica calls its service from one thread, one call at a time, so a service needs no locks. Results and
 * snapshots must depend on nothing but the commands so far: no clock, random source, thread or hash order of its own.
 */
public interface Service {
    /**
     * Runs an ordered command, once, at the same position on every replica.
     *
     * <p>An exception becomes the caller's error, and the changes made before it stay. The caller sees the message of
     * a {@link ServiceException}, {@link DeniedException} or {@link RefusedException}, and only the class name of any
     * other, whose message may differ between replicas. Deny or refuse only before changing anything. An {@link Error}
     * or a {@link LocalFailureException} is no result: it stops this replica.
     *
     * @return the result, which the replica copies and never changes; at most 1 KiB more than {@code request.max-bytes}
     */
    byte[] execute(Command command);

    /** Answers a question without changing anything. Exceptions are treated as in {@link #execute}. */
    byte[] query(Query query);

    /**
     * Writes the whole state. Equal states must give equal bytes. The stream is buffered, and is not to be closed. If it
     * throws, as when a backup does not fit on the disk, the service may still get further calls.
     */
    void snapshot(OutputStream out) throws IOException;

    /**
     * Replaces the whole state with one that {@link #snapshot} wrote. It may be called at any time, also after a call
     * that failed. During a state transfer the bytes may be a faulty replica's, so check a length before allocating.
     * Let go of the old state before reading the new one: the heap need not have room for two full ones.
     */
    void restore(InputStream in) throws IOException;

    /**
     * How many bytes of heap the state takes, by the count that the service holds against {@link Step#memoryBudget}.
     * It is shown in the replica's status and metrics. It is called often, so keep a running sum, and change nothing.
     *
     * @return 0 if the service does not count
     */
    default long memoryUsed() {
        return 0;
    }

    /**
     * Whether commands may run while their batch is still being synced, which hides the disk's latency. Say so only if
     * the service has no effect outside the state that {@link #restore} replaces: in the rare case that another batch
     * is decided, the state is rebuilt. No client sees a result that may yet be undone. {@code replies.tentative}
     * works only for such a service.
     */
    default boolean executesEarly() {
        return false;
    }

    /**
     * The newest version of its own behaviour that this service supports, from 1. To upgrade one replica at a time,
     * raise it, and behave in the new way only where {@link Step#serviceVersion} says so. That goes for snapshots too:
     * keep the version of the last step in the state, and write the old format until it is the new one. A replica
     * stops rather than execute by a version that its service does not support.
     */
    default int version() {
        return 1;
    }

    /**
     * The first step of a cluster that starts empty, before any command or query. A cluster that release 1.0.0 made has
     * no such step, so a service can change its defaults here and still replay the logs of those.
     *
     * @param firstClient the identity in the cluster's {@code client/}. It is {@code *} in the test kit's {@code
     *     SoloCluster} and {@code ServiceCheck}, where every identity stands in for that one.
     */
    default void onNewCluster(String firstClient, Step step) {}

    /**
     * The first step of a cluster that was restored from a backup, before any command or query. Clients may remember
     * numbers that the old cluster gave out after the backup. So move each counter of ids or tokens up to {@link
     * Step#position}, which is now above any count of up to ten million a second, also one of an earlier restore.
     */
    default void onRestoredCluster(Step step) {}

    /**
     * A timer of {@link Step#setTimer} is due, and no longer set. Here and in the other ordered notices, an exception
     * that would be a caller's error is only logged.
     */
    default void onTimer(long timer, Step step) {}

    /**
     * Nobody waits for a parked command any more: its wait is over, its call was cancelled, or its session is
     * about to end. It is no longer parked.
     */
    default void onAbandoned(long ticket, Step step) {}

    /**
     * A session that has executed a command has ended: it was closed, its identity was revoked, or its client was not
     * heard for its {@code session.timeout}, which an idle cluster notices too. In a cluster that was restored from a
     * backup, all the old cluster's sessions end before the first command.
     */
    default void onSessionEnd(long session, Step step) {}

    /**
     * Takes a call to this replica alone, after every batch that the replica had locked or decided when it arrived.
     * Ordered execution waits for this method, so hand slow work to a thread of the service's own and answer from
     * there. Exceptions are treated as in {@link #execute}.
     */
    default void onDirectCall(DirectCall call) {
        throw new RefusedException("The service takes no direct calls");
    }

    /**
     * A connection that has made a direct call is gone, or its identity is revoked. Its unanswered calls are void, and
     * it makes no more. This is not ordered, so it must change nothing that a result or a snapshot shows.
     */
    default void onDisconnect(long connection) {}

    /**
     * Whether a client may fetch a backup, which holds the whole state. The administrator always may, and by
     * default nobody else. The answer must depend on the state alone, and change nothing; an exception means no.
     */
    default boolean mayBackUp(String caller) {
        return false;
    }

    /**
     * Frees the service's threads and files. It is called once, from any thread, when its replica has stopped or has
     * failed to start, and no other call follows. It overlaps one only if that has ignored an interrupt for 30 seconds.
     */
    default void close() {}
}
