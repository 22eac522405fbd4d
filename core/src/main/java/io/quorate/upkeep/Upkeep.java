package io.quorate.upkeep;

import io.quorate.Client;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A client as the library's own code uses it. The futures of these calls complete on the library's thread, so they
 * never wait for the application. For the same reason the application must never get one: see {@link #handOver}.
 */
public final class Upkeep {
    /** The library's implementations of {@link Client} are this too. */
    public interface Source {
        Upkeep upkeep();
    }

    private final Client ordinary;
    private final Client repetitions;
    private final Client cleanUps;
    private final Client renewals;
    private final ClientThreads threads;

    /** All but the ordinary calls never wait for room, and have some that the application's calls cannot use. */
    public Upkeep(Client ordinary, Client repetitions, Client cleanUps, Client renewals, ClientThreads threads) {
        this.ordinary = ordinary;
        this.repetitions = repetitions;
        this.cleanUps = cleanUps;
        this.renewals = renewals;
        this.threads = threads;
    }

    /** An application's own wrapper of a client gets threads that end by themselves, since its closing cannot be seen. */
    public static Upkeep of(Client client) {
        return client instanceof Source source
                ? source.upkeep()
                : new Upkeep(client, client, client, client, new ClientThreads(false));
    }

    /**
     * For calls on the application's threads. They wait for room, and an interrupt refuses them. A call to one replica completes
     * on the event loop, so what is chained to it must be brief.
     */
    public Client client() {
        return ordinary;
    }

    /** Starts a clean-up, from any thread, without waiting and in spite of an interrupt. */
    public <T> CompletableFuture<T> urgently(Function<Client, CompletableFuture<T>> call) {
        return start(cleanUps, call);
    }

    /** Likewise goes on with a wait. A closing client refuses that, since nobody would receive what the call takes. */
    public <T> CompletableFuture<T> again(Function<Client, CompletableFuture<T>> call) {
        return start(repetitions, call);
    }

    /** Likewise starts a renewal, which also overtakes the client's unsent calls. */
    public <T> CompletableFuture<T> ahead(Function<Client, CompletableFuture<T>> call) {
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
     * Tells the application's code how one of the library's futures has ended. A future that was derived from it would
     * not do, since the library's thread may then run what is chained to that.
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
