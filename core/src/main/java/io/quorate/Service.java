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
     * Returns how many bytes of heap the state takes, by the same estimate that the service compares with
     * {@link Step#memoryBudget}. It is shown in the replica's status and metrics. It is called often, so keep a running
     * total, and change nothing here.
     *
     * @return 0 if the service makes no estimate
     */
    default long memoryUsed() {
        return 0;
    }

    /**
     * Whether commands may run before their batch is finally decided, while it is still being synced to disk. That
     * hides the disk's latency. In the rare case that another batch is decided, the state is rebuilt with
     * {@link #restore}, so return true only if the service has no effect outside that state. No client sees a result
     * that may yet be undone. The setting {@code replies.tentative} works only for such a service.
     */
    default boolean executesEarly() {
        return false;
    }

    /**
     * The newest version of its behaviour that this service supports, counting from 1. It allows upgrading one replica
     * at a time: raise this number, and behave in the new way only when {@link Step#serviceVersion} has reached it. The
     * same applies to snapshots, so keep the version of the last step in the state, and write the old format until that
     * is the new version. A replica stops if the cluster's version is one that its service does not support.
     */
    default int version() {
        return 1;
    }

    /**
     * Called as the first step of a cluster that starts empty, before any command or query. A cluster that release
     * 1.0.0 created has no such step, so a service can change its defaults here and still replay the logs of those
     * clusters.
     *
     * @param firstClient the name of the identity in the cluster's {@code client/} directory. It is {@code *} in
     *     the test kit's {@code SoloCluster} and {@code ServiceCheck}, where every identity stands in for that one.
     */
    default void onNewCluster(String firstClient, Step step) {}

    /**
     * Called as the first step of a cluster that was restored from a backup, before any command or query. Clients may
     * remember ids or tokens that the old cluster gave out after the backup was made. To avoid giving them out again,
     * raise each such counter to {@link Step#position}. The position is now higher than any counter that grew by up to
     * ten million a second, even one that an earlier restore had raised.
     */
    default void onRestoredCluster(Step step) {}

    /**
     * Called when a timer from {@link Step#setTimer} is due. The timer is then no longer set. This and the other
     * methods that take a {@link Step} have no caller, so an exception that would otherwise be the caller's error is
     * only logged.
     */
    default void onTimer(long timer, Step step) {}

    /**
     * Called when nobody waits for a parked command any more, because its wait is over, its call was cancelled, or its
     * session is about to end. The command is then no longer parked.
     */
    default void onAbandoned(long ticket, Step step) {}

    /**
     * Called when a session that has executed a command ends. It was closed, its identity was revoked, or its client
     * was silent for its {@code session.timeout}, which is noticed even in an idle cluster. In a cluster that was
     * restored from a backup, all the old cluster's sessions end before the first command.
     */
    default void onSessionEnd(long session, Step step) {}

    /**
     * Handles a call to this replica alone. It is called after the execution of every batch that the replica had locked
     * or decided when the call arrived. Ordered execution waits for this method, so hand slow work to a thread of the
     * service's own, and answer from there. Exceptions are treated as in {@link #execute}.
     */
    default void onDirectCall(DirectCall call) {
        throw new RefusedException("The service takes no direct calls");
    }

    /**
     * Called when a connection that has made a direct call closes, or its identity is revoked. Its unanswered calls
     * need no answer, and it makes no more. This call is not ordered, so it must not change anything that a result or a
     * snapshot shows.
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
     * Frees the service's threads and files. It is called once, on any thread, when the replica has stopped or has
     * failed to start, and no other call follows it. Another call can still be running only if that has ignored an
     * interrupt for 30 seconds.
     */
    default void close() {}
}
