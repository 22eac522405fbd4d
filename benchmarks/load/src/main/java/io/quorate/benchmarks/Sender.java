package io.quorate.benchmarks;

import java.util.concurrent.CompletableFuture;

/** One way to send a load's request, such as one session's {@code submit}. It may wait for room. */
@FunctionalInterface
public interface Sender {
    CompletableFuture<byte[]> send();
}
