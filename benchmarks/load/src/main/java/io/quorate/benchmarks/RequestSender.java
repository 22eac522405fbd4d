package io.quorate.benchmarks;

import java.util.concurrent.CompletableFuture;

/**
 * Sends one request of a load, for example through a client's {@code submit}. It may block while too many requests are
 * in flight.
 */
@FunctionalInterface
public interface RequestSender {
    CompletableFuture<byte[]> send();
}
