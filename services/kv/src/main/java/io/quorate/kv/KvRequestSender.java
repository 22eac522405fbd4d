package io.quorate.kv;

import io.quorate.Client;
import io.quorate.codec.ByteReader;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.KvRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sends the store's requests through a client, and decodes the replies. A request that only reads goes as a query. Any
 * other goes as an ordered command, wrapped in the idempotency key if there is one.
 */
record KvRequestSender(Client client, byte @Nullable [] idempotencyKey) {
    <T> T call(KvRequest request, ByteReader.Decoder<T> result) {
        return decodeReply(send(request, 0), result);
    }

    /** Returns the undecoded reply. A call that takes several requests numbers them as its parts, from 0. */
    byte[] send(KvRequest request, int part) {
        return request.isRead() ? client.query(request.encode()) : client.invoke(command(request, part));
    }

    <T> CompletableFuture<T> submit(KvRequest request, ByteReader.Decoder<T> result) {
        return (request.isRead() ? client.submitQuery(request.encode()) : client.submit(command(request, 0)))
                .thenApply(bytes -> decodeReply(bytes, result));
    }

    /**
     * Returns a sender without the idempotency key. A key covers one write, so supporting requests such as a lease's
     * renewal must not use it up.
     */
    KvRequestSender withoutIdempotencyKey() {
        return new KvRequestSender(client, null);
    }

    /** Decodes the result in a reply, or throws if the reply says that the history it needed is gone. */
    static <T> T decodeReply(byte[] bytes, ByteReader.Decoder<T> result) {
        return KvEncoding.decode(bytes, "a reply from the key-value store", in -> {
            if (in.getBoolean()) {
                long oldest = in.getLong();
                in.requireEnd();
                throw new HistoryGoneException(oldest);
            }
            T value = result.decode(in);
            // Another service's reply may happen to start like one of the store's, as zeros read as a missing key.
            in.requireEnd();
            return value;
        });
    }

    static KvRequest revisionAt(Instant time) {
        return new KvRequest.RevisionAt(millis(Duration.between(Instant.EPOCH, time)));
    }

    /** Converts without overflowing, so that a huge duration fails the store's range check with a clear message. */
    static long millis(Duration duration) {
        return TimeUnit.MILLISECONDS.convert(duration);
    }

    private byte[] command(KvRequest request, int part) {
        return (idempotencyKey == null ? request : new KvRequest.Idempotent(idempotencyKey, part, request)).encode();
    }
}
