package io.quorate.upkeep;

import io.quorate.Client;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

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
    private final Client urgent;
    private final ClientThreads threads;

    /** @param urgent never waits for room, and has some that the application's calls cannot use */
    public Upkeep(Client ordinary, Client urgent, ClientThreads threads) {
        this.ordinary = ordinary;
        this.urgent = urgent;
        this.threads = threads;
    }

    /** An application's own wrapper of a client gets threads that end by themselves, since its closing cannot be seen. */
    public static Upkeep of(Client client) {
        return client instanceof Source source ? source.upkeep() : new Upkeep(client, client, new ClientThreads(false));
    }

    /** For calls on the application's threads. They wait for room, and an interrupt refuses them. */
    public Client client() {
        return ordinary;
    }

    /** Starts a renewal or a clean-up, from any thread, without waiting and in spite of an interrupt. */
    public <T> CompletableFuture<T> urgently(Function<Client, CompletableFuture<T>> call) {
        boolean interrupted = Thread.interrupted();
        try {
            return call.apply(urgent);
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

    /** A future for the application, which ends as the library's does. */
    public <T> CompletableFuture<T> handOver(CompletableFuture<T> own) {
        return own.isDone() ? own.copy() : own.whenCompleteAsync((result, failure) -> {}, this::runForApplication);
    }

    ClientThreads threads() {
        return threads;
    }
}
