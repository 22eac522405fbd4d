package io.quorate.runtime.replica;

import io.quorate.LocalFailureException;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Implements {@link Replica.Builder#keepRunning}. After each temporary failure of the service it starts a new replica
 * with a new service, which recovers just as it would after a crash. The pause between attempts doubles up to 8 s, and
 * is reset once a replica has run for a minute.
 */
public final class RestartingReplica implements Replica {
    private static final Logger LOG = LoggerFactory.getLogger(RestartingReplica.class);
    private static final long FIRST_PAUSE_MILLIS = 250;
    private static final long LONGEST_PAUSE_MILLIS = 8000;
    private static final long SETTLED_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Supplier<Replica> starts;
    private final ReplicaStatus down;
    private final CompletableFuture<Void> closing = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private volatile @Nullable Replica current;
    private long pauseMillis = FIRST_PAUSE_MILLIS;
    private long startedNanos;
    private String lastReason = "";

    private RestartingReplica(Supplier<Replica> starts, ReplicaStatus down) {
        this.starts = starts;
        this.down = down;
    }

    /**
     * Makes the first attempt on the caller's thread, so that a permanent failure, such as a wrong setting, is thrown
     * to the caller.
     */
    public static Replica start(Supplier<Replica> starts, ReplicaStatus down) {
        RestartingReplica replica = new RestartingReplica(starts, down);
        replica.attempt();
        new Thread(replica::watch, "quorate-replica-" + down.id() + "-keeper").start();
        return replica;
    }

    @Override
    public ReplicaStatus status() {
        Replica running = current;
        return running == null ? down : running.status();
    }

    @Override
    public CompletableFuture<Void> stopped() {
        return stopped;
    }

    @Override
    public void close() {
        closing.complete(null);
        Replica running = current;
        if (running != null) {
            // Only the running replica knows whether the caller is its own service, which must not wait for itself.
            running.close();
        }
        if (running == null || running.stopped().isDone()) {
            stopped.exceptionally(failure -> null).join();
        }
    }

    private void watch() {
        try {
            while (awaitFailure() && pause()) {
                attempt();
            }
            stopped.complete(null);
        } catch (CompletionException e) {
            stopped.completeExceptionally(Objects.requireNonNullElse(e.getCause(), e));
        } catch (RuntimeException | Error e) {
            stopped.completeExceptionally(e);
        }
    }

    private void attempt() {
        current = null;
        startedNanos = System.nanoTime();
        try {
            current = starts.get();
            lastReason = "";
        } catch (LocalFailureException e) {
            if (!e.isTemporary()) {
                throw e;
            }
            if (!lastReason.equals(e.toString())) {
                lastReason = e.toString();
                LOG.warn("Replica {} cannot start yet, and will keep trying: {}", down.id(), e.getMessage());
            }
        }
    }

    /**
     * Waits for the current replica to stop. Returns true if it is to be started again and false if it stopped
     * normally, and throws a failure that is not temporary.
     */
    private boolean awaitFailure() {
        Replica running = current;
        if (running == null) {
            return true;
        }
        CompletableFuture.anyOf(closing, running.stopped())
                .exceptionally(failure -> null)
                .join();
        running.close();
        try {
            running.stopped().join();
            return false;
        } catch (CompletionException e) {
            if (!(e.getCause() instanceof LocalFailureException failure && failure.isTemporary())) {
                throw e;
            }
            LOG.warn("Replica {} will start again with a fresh service", down.id());
            return true;
        }
    }

    /** Waits before the next attempt. Returns false if the replica is closed meanwhile. */
    private boolean pause() {
        pauseMillis = System.nanoTime() - startedNanos > SETTLED_NANOS
                ? FIRST_PAUSE_MILLIS
                : Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
        closing.copy()
                .completeOnTimeout(null, pauseMillis, TimeUnit.MILLISECONDS)
                .join();
        return !closing.isDone();
    }
}
