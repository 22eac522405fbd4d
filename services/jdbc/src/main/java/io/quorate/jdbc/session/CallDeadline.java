package io.quorate.jdbc.session;

import io.quorate.DeniedException;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.SessionExpiredException;
import io.quorate.UnavailableException;
import io.quorate.jdbc.errors.JdbcErrors;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The deadline of one JDBC call, and its cancellation. The calling thread does all its waiting through this object, and
 * any other thread may cancel it.
 */
public final class CallDeadline {
    /** Where the deadline comes from, which decides what passing it means. */
    enum Limit {
        DRIVER,
        QUERY,
        NETWORK
    }

    private static final Duration SHORTEST = Duration.ofMillis(1);

    /**
     * How long to wait beyond the deadline. The client ends a call at the deadline itself, and its exception tells
     * whether the request may have run.
     */
    private static final Duration LATENESS = Duration.ofMillis(500);

    private final CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
    private final Duration length;
    private final long deadlineNanos;
    private final Limit limit;

    CallDeadline(Duration length, Limit limit) {
        this.length = length;
        this.deadlineNanos = System.nanoTime() + length.toNanos();
        this.limit = limit;
    }

    public void cancel() {
        cancelled.complete(true);
    }

    boolean isCancelled() {
        return cancelled.isDone() || Thread.currentThread().isInterrupted();
    }

    /**
     * Whether the deadline has passed, or nearly. The client counts in whole milliseconds, so it may end a call
     * slightly earlier.
     */
    boolean hasExpired() {
        return deadlineNanos - System.nanoTime() <= 2 * SHORTEST.toNanos();
    }

    boolean isOver() {
        return isCancelled() || hasExpired();
    }

    Limit limit() {
        return limit;
    }

    Duration remaining() {
        return Duration.ofNanos(Math.max(SHORTEST.toNanos(), deadlineNanos - System.nanoTime()));
    }

    Duration remaining(Duration atMost) {
        Duration remaining = remaining();
        return remaining.compareTo(atMost) < 0 ? remaining : atMost;
    }

    /** Waits until a call ends, as each does by its deadline, or until a cancel. An interrupt counts as a cancel. */
    void await(CompletableFuture<?> call) {
        await(call, remaining().plus(LATENESS));
    }

    /** Waits at most this long for a call to end or for a cancel. Returns false if neither has happened. */
    boolean await(CompletableFuture<?> call, Duration atMost) {
        try {
            CompletableFuture.anyOf(call, cancelled).get(atMost.toNanos(), TimeUnit.NANOSECONDS);
            return true;
        } catch (ExecutionException failed) {
            return true;
        } catch (TimeoutException unfinished) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            cancel();
            return true;
        }
    }

    void pause(Duration pause) {
        await(cancelled, remaining(pause));
    }

    /**
     * The exception for a call that gave no reply.
     *
     * @param cause null if the call was given up before it ended
     * @param changes whether the request changes data when it runs
     */
    SQLException failure(@Nullable QuorateException cause, boolean changes) {
        boolean unknown = changes && (cause == null || cause.mayHaveRun());
        String effect = unknown
                ? " The outcome is unknown: the changes may have been committed, or may yet be, but never twice."
                : " It changed nothing.";
        if (isCancelled() && (cause == null || cause instanceof RefusedException)) {
            return JdbcErrors.of(
                    unknown ? JdbcErrors.OUTCOME_UNKNOWN : JdbcErrors.CANCELLED, "The call was cancelled." + effect);
        }
        if (limit == Limit.QUERY && hasExpired()) {
            return new SQLTimeoutException(
                    "The statement passed its timeout of " + length.toSeconds() + " s." + effect,
                    unknown ? JdbcErrors.OUTCOME_UNKNOWN : JdbcErrors.CANCELLED,
                    cause);
        }
        if (cause == null) {
            return JdbcErrors.of(
                    unknown ? JdbcErrors.OUTCOME_UNKNOWN : JdbcErrors.UNAVAILABLE,
                    "No answer came within " + length.toMillis() + " ms." + effect);
        }
        String message = String.valueOf(cause.getMessage());
        if (unknown) {
            return JdbcErrors.of(
                    JdbcErrors.OUTCOME_UNKNOWN, message.contains("may have run") ? message : message + effect, cause);
        }
        return JdbcErrors.of(stateOf(cause), message, cause);
    }

    private static String stateOf(QuorateException cause) {
        if (cause instanceof DeniedException) {
            return JdbcErrors.DENIED;
        }
        if (cause instanceof RefusedException) {
            return JdbcErrors.LIMIT;
        }
        return cause instanceof UnavailableException || cause instanceof SessionExpiredException
                ? JdbcErrors.UNAVAILABLE
                : JdbcErrors.GENERAL;
    }
}
