package io.quorate.jdbc.session;

import io.quorate.Client;
import io.quorate.QuorateException;
import io.quorate.ReplicaStatus;
import io.quorate.clientthreads.BackgroundCalls;
import io.quorate.clientthreads.UninterruptibleWaits;
import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.SqlProtocolException;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementOutcome;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The driver's link to a cluster that runs the SQL service. It sends requests in three ways: ordered, as a query that a
 * quorum answers, or directly to one replica. All connections over one client share an instance, and with it their
 * choice of master. Thread-safe.
 */
public final class RemoteDatabase {
    /** Long enough to outlast the calls that a busy client has queued for the same replica. */
    private static final Duration CLEAN_UP_TIMEOUT = Duration.ofMinutes(1);

    private final BackgroundCalls background;
    private final Supplier<List<Integer>> members;
    private final MasterSelector masters;
    private final AtomicLong position = new AtomicLong();

    public RemoteDatabase(Client client) {
        this.background = BackgroundCalls.of(client);
        this.members = client::replicas;
        this.masters = new MasterSelector(members, System::nanoTime);
    }

    MasterSelector masters() {
        return masters;
    }

    /**
     * Returns the position of the newest command that these connections have seen complete. A master must have executed
     * it before it runs their next statement, so that they read their own writes.
     */
    long position() {
        return position.get();
    }

    /** Sends an unordered query, and returns the reply that a quorum has given. */
    SqlReply query(SqlRequest request, CallDeadline deadline) throws SQLException {
        return call(timed -> timed.submitQuery(request.encode()), deadline, false);
    }

    /**
     * Has a request ordered and executed, and returns its reply.
     *
     * @param changes whether the request changes data. One that does not is safe to repeat, so its outcome is never
     *     reported as unknown.
     */
    SqlReply order(SqlRequest request, CallDeadline deadline, boolean changes) throws SQLException {
        SqlReply reply = call(timed -> timed.submit(request.encode()), deadline, changes);
        position.accumulateAndGet(positionOf(reply), Math::max);
        return reply;
    }

    /** Orders a request that nobody waits for. */
    CompletableFuture<byte[]> submit(SqlRequest request, Duration timeout) {
        return background.startCleanUp(client -> client.withTimeout(timeout).submit(request.encode()));
    }

    /** Sends a request to one replica. The reply is not confirmed by any other, and may be a lie. */
    CompletableFuture<byte[]> direct(int replica, SqlRequest request, Duration timeout) {
        return start(timed -> timed.submitTo(replica, request.encode()), timeout);
    }

    /** Sends a request directly to every member, and returns their separate, unconfirmed replies. */
    List<CompletableFuture<byte[]>> askAll(SqlRequest request, CallDeadline deadline) {
        byte[] bytes = request.encode();
        return members.get().stream()
                .map(replica -> start(timed -> timed.submitTo(replica, bytes), deadline.remaining()))
                .toList();
    }

    void cleanUpEverywhere(SqlRequest request) {
        members.get().forEach(replica -> cleanUp(replica, request));
    }

    /**
     * Tells one replica to free a speculation or a snapshot, without waiting. It is sent even if this thread has been
     * interrupted.
     */
    void cleanUp(int replica, SqlRequest request) {
        var unused = background.startCleanUp(
                client -> client.withTimeout(CLEAN_UP_TIMEOUT).submitTo(replica, request.encode()));
    }

    /** Whether a replica answers a request for its status, which it can do even while its service is busy. */
    boolean isUp(int replica, Duration timeout) {
        try {
            return background.client().withTimeout(timeout).status().replicas().stream()
                    .anyMatch(row -> row.id() == replica && row.state() != ReplicaStatus.State.DOWN);
        } catch (QuorateException e) {
            return false;
        }
    }

    /** Casts a reply to the type that its request calls for. If the reply is a SQL failure, that is thrown. */
    static <T extends SqlReply> T expect(Class<T> type, SqlReply reply) throws SQLException {
        if (reply instanceof SqlReply.Answer answer && answer.outcome() instanceof StatementOutcome.Failure failure) {
            throw JdbcErrors.of(failure.state(), failure.message());
        }
        if (!type.isInstance(reply)) {
            throw JdbcErrors.of(
                    JdbcErrors.GENERAL, "The cluster's reply does not fit the request. Is it running the SQL service?");
        }
        return type.cast(reply);
    }

    /** Why a call that has ended gave no reply, or null if it gave one. */
    static @Nullable QuorateException failureOf(CompletableFuture<byte[]> call) {
        try {
            call.join();
            return null;
        } catch (CompletionException e) {
            if (e.getCause() instanceof QuorateException failure) {
                return failure;
            }
            throw e;
        }
    }

    private SqlReply call(Function<Client, CompletableFuture<byte[]>> send, CallDeadline deadline, boolean changes)
            throws SQLException {
        if (deadline.isOver()) {
            throw deadline.failure(null, false);
        }
        CompletableFuture<byte[]> call = start(send, deadline.remaining());
        deadline.await(call);
        // After an interrupt, wait briefly for a request that changes data, so that a healthy cluster does not leave
        // its outcome unknown.
        if (!call.isDone()
                && !(changes && Thread.currentThread().isInterrupted() && UninterruptibleWaits.awaitBriefly(call))
                && call.cancel(false)) {
            throw deadline.failure(null, changes);
        }
        QuorateException failure = failureOf(call);
        if (failure != null) {
            throw deadline.failure(failure, changes);
        }
        try {
            return SqlReply.decode(call.join());
        } catch (SqlProtocolException e) {
            throw JdbcErrors.of(
                    changes ? JdbcErrors.OUTCOME_UNKNOWN : JdbcErrors.GENERAL, String.valueOf(e.getMessage()), e);
        }
    }

    private CompletableFuture<byte[]> start(Function<Client, CompletableFuture<byte[]>> send, Duration timeout) {
        try {
            return send.apply(background.client().withTimeout(timeout));
        } catch (QuorateException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private static long positionOf(SqlReply reply) {
        if (reply instanceof SqlReply.Answer answer) {
            return answer.position();
        }
        if (reply instanceof SqlReply.Committed committed) {
            return committed.position();
        }
        if (reply instanceof SqlReply.Opened opened) {
            return opened.position();
        }
        if (reply instanceof SqlReply.Reserved reserved) {
            return reserved.position();
        }
        return reply instanceof SqlReply.Conflict conflict ? conflict.position() : 0;
    }
}
