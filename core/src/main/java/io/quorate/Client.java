package io.quorate;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A connection to a cluster, which any number of threads may share.
 *
 * <p>A command may change the service's state, and the replicas agree on its place in one order before they run it. A
 * query only reads. Every call ends by its deadline, with a result or a {@link QuorateException}. Commands run at most
 * once, and those that one thread submits run in that order. Queries are linearizable. Arrays are copied before a call
 * returns.
 *
 * <p>A call on a thread that is already interrupted throws {@link RefusedException}, and sends nothing. If the
 * interrupt comes later, a command waits up to two more seconds for its outcome, so that a result is not lost. Only if
 * none arrives does it throw {@link UnavailableException}. The thread always stays interrupted.
 *
 * <p>Futures complete one after another, on a thread that does nothing else. An action chained to one may use the
 * client and may block. If it blocks for a tenth of a second, the later futures complete on another thread.
 */
public interface Client extends AutoCloseable {
    /** Connects with the identity and settings of a client directory; see {@link Builder#connect}. */
    static Client connect(Path directory) {
        return builder().directory(directory).connect();
    }

    /** Returns a new builder. */
    static Builder builder() {
        return BuilderLoader.fresh(Builder.class);
    }

    /** Sends a command, and waits until the replicas have ordered and run it. Returns its result. */
    byte[] invoke(byte[] command);

    /**
     * Sends a command, and returns a future of its result. If the client has too many unfinished calls, this blocks
     * until one ends, and the call is refused if none does by the deadline.
     */
    CompletableFuture<byte[]> submit(byte[] command);

    /** Orders a command that the service may park, and waits for its result; see {@link #submit(byte[], Duration)}. */
    byte[] invoke(byte[] command, Duration wait);

    /**
     * Sends a command that the service may {@linkplain Command#park park}, that is, answer later. The command must be
     * ordered within the usual timeout. Once it is parked, the client waits up to {@code wait} longer for the answer.
     *
     * <p>Shortly before that deadline, or when a waiting thread is interrupted, the client asks the replicas to end the
     * wait. The call then returns the answer if that came first, and otherwise fails with {@link WaitEndedException}.
     * Cancelling the future also ends the wait, but loses an answer that is already on its way.
     */
    CompletableFuture<byte[]> submit(byte[] command, Duration wait);

    /** Asks a read-only question and waits for the answer, which reflects every call completed before this one. */
    byte[] query(byte[] question);

    /**
     * Sends a query, and returns a future of its answer. Like {@link #submit}, it blocks while the client has too many
     * unfinished calls.
     */
    CompletableFuture<byte[]> submitQuery(byte[] question);

    /**
     * Makes a {@link DirectCall} to one replica. No other replica confirms the answer, so it may be false if that
     * replica is faulty. The request is sent at most once, and fails with {@link UnavailableException} as soon as the
     * replica proves unreachable or unable to serve. Calls from one thread to one replica arrive in order.
     */
    CompletableFuture<byte[]> submitTo(int replica, byte[] request);

    /** The ids of the replicas in the newest view that this client has verified, ascending. It does not wait. */
    List<Integer> replicas();

    /**
     * The number of this client's session, as {@link Command#session} gives it, or 0 while it has none. A command opens
     * a session when one is needed, and the client keeps it alive. If the number changes, the earlier session has ended
     * or is about to, and so has everything that a service tied to it.
     */
    long session();

    /** Returns a client whose calls have this timeout. It shares this one's session, and closing either closes both. */
    Client withTimeout(Duration timeout);

    /**
     * Asks each replica for its status.
     *
     * @throws UnavailableException if none answers
     */
    ClusterStatus status();

    /**
     * Makes every replica compute a digest of its whole state after the same batch, and compares them. Execution pauses
     * for as long as a snapshot takes.
     */
    Audit audit();

    /**
     * Writes the service's state to a new file that only its owner may read. At least f+1 replicas must confirm the
     * state's digest. The file appears whole or not at all. Execution pauses for as long as a snapshot takes. The
     * timeout limits how long the backup may go without progress, not the whole call. It needs
     * {@code quorate-durability}.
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

    /** Configures a client. Not thread-safe. */
    interface Builder {
        /** Takes credentials and settings from a client directory. */
        Builder directory(Path directory);

        /** Gives the credentials, in place of a directory's. */
        Builder credentials(Credentials credentials);

        /** Sets a setting. This overrides the directory's file, and variables such as {@code QUORATE_LOOKUP}. */
        Builder set(String key, String value);

        /** The value that the directory, the environment or {@link #set} gave a setting, if any did. */
        Optional<String> get(String key);

        /** How long a call may take; 10 seconds by default. */
        Builder timeout(Duration timeout);

        /**
         * Returns a client at once, without waiting for the replicas. It connects in the background, and reconnects
         * whenever a connection is lost.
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
