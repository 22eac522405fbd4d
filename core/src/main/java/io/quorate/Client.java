package io.quorate;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A connection to a cluster, to be shared by any number of threads.
 *
 * <p>Every call ends by its deadline, with a result or a {@link QuorateException}. Commands run at most once, and those
 * that one thread submits run in that order. Queries are linearizable. Arrays are copied before a call returns.
 *
 * <p>A call on a thread that is already interrupted throws {@link RefusedException}, and sends nothing. After a later
 * interrupt a command takes up to two more seconds to learn its outcome, so that a result is not lost; only if that
 * fails does it throw {@link UnavailableException}. The thread always stays interrupted.
 *
 * <p>Futures complete in turn, on a thread that does nothing else. An action chained to one may use the client and may
 * block. After a tenth of a second the later futures go on beside it, on another thread.
 */
public interface Client extends AutoCloseable {
    /** Connects with the identity and settings of a client directory; see {@link Builder#connect}. */
    static Client connect(Path directory) {
        return builder().directory(directory).connect();
    }

    /** Starts describing a client. */
    static Builder builder() {
        return Builders.fresh(Builder.class);
    }

    /** Orders a command and waits for its result. */
    byte[] invoke(byte[] command);

    /** Orders a command. While too many calls are unfinished this waits for room, and is refused at the deadline. */
    CompletableFuture<byte[]> submit(byte[] command);

    /** Orders a command that the service may park, and waits for its result; see {@link #submit(byte[], Duration)}. */
    byte[] invoke(byte[] command, Duration wait);

    /**
     * Orders a command that the service may {@linkplain Command#park park}. It must be ordered within the timeout, as
     * any other; once it is parked, its deadline is later by {@code wait}.
     *
     * <p>Shortly before that deadline, or when a waiting thread is interrupted, the client has the replicas end the wait.
     * The call then gives the answer if that came first, and otherwise a {@link WaitEndedException}. Cancelling the
     * future abandons the command too, but drops an answer that is on its way.
     */
    CompletableFuture<byte[]> submit(byte[] command, Duration wait);

    /** Asks a read-only question and waits for the answer, which reflects every call completed before this one. */
    byte[] query(byte[] question);

    /** Asks a read-only question, waiting for room as {@link #submit} does. */
    CompletableFuture<byte[]> submitQuery(byte[] question);

    /**
     * Makes a {@link DirectCall} to one replica, whose answer is only that replica's word. It is sent at most once, and
     * fails with an {@link UnavailableException} as soon as the replica proves unreachable or cannot serve. Calls from
     * one thread to one replica arrive in order.
     */
    CompletableFuture<byte[]> submitTo(int replica, byte[] request);

    /** The ids of the replicas in the newest view that this client has verified, ascending. It does not wait. */
    List<Integer> replicas();

    /**
     * The session that this client holds, as {@link Command#session} gives it, or 0 while it holds none. A command opens
     * one when needed, and the client keeps it alive. A number other than an earlier one shows that the earlier session
     * has ended, or is about to, with all that a service tied to it.
     */
    long session();

    /** This client with another timeout for each call. Both share one session, and closing either closes both. */
    Client withTimeout(Duration timeout);

    /**
     * Asks each replica where it stands.
     *
     * @throws UnavailableException if none answers
     */
    ClusterStatus status();

    /** Has every replica digest its whole state at one instance. Execution pauses for as long as a snapshot takes. */
    Audit audit();

    /**
     * Writes the service's state, as f+1 replicas vouch for it, to a new file that only its owner may read. The file
     * appears whole or not at all. Execution pauses for as long as a snapshot takes, and the timeout bounds a stall,
     * not the whole call. It needs {@code quorate-durability}.
     *
     * @param service the service's name, to be noted in the file; may be empty
     * @throws ConfigurationException if the file exists or cannot be made
     * @throws java.io.UncheckedIOException if writing it fails
     */
    Backup backup(Path file, String service, Progress progress);

    /**
     * Gives up the leases, locks and loans that it keeps alive, fails the unfinished calls, ends the session and frees the
     * threads and sockets. It waits up to 5 s for the replicas to confirm that, on an interrupted thread too. Closing twice
     * is harmless.
     */
    @Override
    void close();

    /** The description of a client. Not thread-safe. */
    interface Builder {
        /** Takes credentials and settings from a client directory. */
        Builder directory(Path directory);

        /** Gives the credentials, in place of a directory's. */
        Builder credentials(Credentials credentials);

        /** Sets a setting, over the value that a directory or a variable such as {@code QUORATE_LOOKUP} gives it. */
        Builder set(String key, String value);

        /** The value that the directory, the environment or {@link #set} gave a setting, if any did. */
        Optional<String> get(String key);

        /** How long a call may take; 10 seconds by default. */
        Builder timeout(Duration timeout);

        /**
         * Returns at once. The client connects, and reconnects, whenever replicas are there.
         *
         * @throws ConfigurationException if the credentials or a setting cannot be used
         */
        Client connect();

        /**
         * Connects as {@link #connect} does, with the directory or credentials of the cluster's authority.
         *
         * @throws ConfigurationException if they are anyone else's
         */
        Administrator administer();
    }
}
