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
     * a {@link ServiceException} or {@link DeniedException}, and only the class name of any other, whose message may
     * differ between replicas. An {@link Error} or a {@link LocalFailureException} is no result: it stops this replica.
     *
     * @return the result, which the replica copies and never changes
     */
    byte[] execute(Command command);

    /** Answers a question without changing anything. Exceptions are treated as in {@link #execute}. */
    byte[] query(Query query);

    /** Writes the whole state. Equal states must give equal bytes. The stream is buffered, and is not to be closed. */
    void snapshot(OutputStream out) throws IOException;

    /**
     * Replaces the whole state with one that {@link #snapshot} wrote. It may be called at any time, also after a call
     * that failed. During a state transfer the bytes may be a faulty replica's, so check a length before allocating.
     */
    void restore(InputStream in) throws IOException;

    /**
     * Whether commands may run while their batch is still being synced, which hides the disk's latency. Say so only if
     * the service has no effect outside the state that {@link #restore} replaces: in the rare case that another batch
     * is decided, the state is rebuilt. No client sees a result before its decision.
     */
    default boolean executesEarly() {
        return false;
    }
}
