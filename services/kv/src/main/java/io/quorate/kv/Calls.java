package io.quorate.kv;

import io.quorate.Client;
import io.quorate.kv.wire.Cursor;
import io.quorate.kv.wire.Request;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends requests, each as a query or a command, and under the idempotency key if there is one. */
record Calls(Client client, byte @Nullable [] idempotencyKey) {
    Cursor call(Request request) {
        return call(request, 0);
    }

    /** One of the numbered requests of a longer call. */
    Cursor call(Request request, int part) {
        return reply(request.isRead() ? client.query(request.encode()) : client.invoke(command(request, part)));
    }

    <T> CompletableFuture<T> submit(Request request, Function<Cursor, T> result) {
        return (request.isRead() ? client.submitQuery(request.encode()) : client.submit(command(request, 0)))
                .thenApply(bytes -> result.apply(reply(bytes)));
    }

    /** For requests that are means to an end, or harmless to repeat. */
    Calls plain() {
        return new Calls(client, null);
    }

    static Cursor reply(byte[] bytes) {
        Cursor in = new Cursor(bytes, "a reply from the key-value store");
        if (in.readFlag()) {
            throw new HistoryGoneException(in.readLong());
        }
        return in;
    }

    static Request revisionAt(Instant time) {
        return new Request.RevisionAt(millis(Duration.between(Instant.EPOCH, time)));
    }

    /** Saturates, so that the store's own limit names the mistake. */
    static long millis(Duration duration) {
        return TimeUnit.MILLISECONDS.convert(duration);
    }

    private byte[] command(Request request, int part) {
        return (idempotencyKey == null ? request : new Request.Once(idempotencyKey, part, request)).encode();
    }
}
