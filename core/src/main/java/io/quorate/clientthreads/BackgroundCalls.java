package io.quorate.clientthreads;

import io.quorate.Client;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The way in which the bundled clients, such as those of the key-value store and the tuple space, make calls of their
 * own: renewals, clean-ups and continued waits.
 *
 * <p>The futures of these calls complete on the library's thread, so a slow action of the application cannot delay
 * them. Such a future must never be given to the application, whose actions could then block that thread. Use
 * {@link #handOver} instead.
 */
public final class BackgroundCalls {
    /** Every implementation of {@link Client} in the library also implements this. */
    public interface Source {
        BackgroundCalls background();
    }

    private final Client ordinary;
    private final Client repetitions;
    private final Client cleanUps;
    private final Client renewals;
    private final ClientThreads threads;

    /**
     * Takes one handle of the same client for each purpose. All but {@code ordinary} never wait for capacity, and have
     * some that the application's calls cannot use.
     */
    public BackgroundCalls(
            Client ordinary, Client repetitions, Client cleanUps, Client renewals, ClientThreads threads) {
        this.ordinary = ordinary;
        this.repetitions = repetitions;
        this.cleanUps = cleanUps;
        this.renewals = renewals;
        this.threads = threads;
    }

    /**
     * Returns the client's own instance. If the application has wrapped the client, its closing cannot be observed, so
     * it gets separate threads that end when they are idle.
     */
    public static BackgroundCalls of(Client client) {
        return client instanceof Source source
                ? source.background()
                : new BackgroundCalls(client, client, client, client, new ClientThreads(false));
    }

    /**
     * The client for calls made on the application's threads. These wait for capacity, and are refused if the thread is
     * interrupted. The future of a call to one replica completes on the event loop, so anything chained to it must be
     * brief.
     */
    public Client client() {
        return ordinary;
    }

    /**
     * Starts a call that cleans up, such as a release. It does not block, and works on any thread, even an interrupted
     * one.
     */
    public <T> CompletableFuture<T> startCleanUp(Function<Client, CompletableFuture<T>> call) {
        return start(cleanUps, call);
    }

    /**
     * Like {@link #startCleanUp}, for a call that continues a wait. A closing client refuses it, because nobody would
     * receive what it takes.
     */
    public <T> CompletableFuture<T> startRepetition(Function<Client, CompletableFuture<T>> call) {
        return start(repetitions, call);
    }

    /** Like {@link #startCleanUp}, for a renewal, which is also sent before the client's other unsent calls. */
    public <T> CompletableFuture<T> startRenewal(Function<Client, CompletableFuture<T>> call) {
        return start(renewals, call);
    }

    private static <T> CompletableFuture<T> start(Client client, Function<Client, CompletableFuture<T>> call) {
        boolean interrupted = Thread.interrupted();
        try {
            return call.apply(client);
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Runs a task that calls the application's code. */
    public void runForApplication(Runnable task) {
        threads.runForApplication(List.of(task));
    }

    /**
     * Passes the outcome of one of the library's futures to the application's code, on a thread that may block.
     * Returning a derived future would not be safe, because the library's thread might run the actions chained to it.
     */
    public <T> void handOver(CompletableFuture<T> own, BiConsumer<T, @Nullable Throwable> action) {
        var unused = own.isDone()
                ? own.whenComplete(action)
                : own.whenComplete((result, failure) -> runForApplication(() -> action.accept(result, failure)));
    }

    ClientThreads threads() {
        return threads;
    }
}
