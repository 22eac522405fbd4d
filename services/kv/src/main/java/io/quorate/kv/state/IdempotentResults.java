package io.quorate.kv.state;

import io.quorate.Command;
import io.quorate.HeapCost;
import io.quorate.LocalFailureException;
import io.quorate.ServiceException;
import io.quorate.kv.wire.KvRequest;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Remembers the results of writes that had an idempotency key, so that a repeated write gets its first result and does
 * not run again.
 *
 * <p>A result is never dropped before the idempotency period has passed, since a repetition would then run twice. When
 * there is no room, new keys are refused instead. Keys belong to an identity, so nobody can read or block another's
 * result.
 */
final class IdempotentResults {
    static final int DIGEST_BYTES = 32;
    private static final int OVERHEAD_BYTES = 256;
    private static final int MOST_EXPIRED_AT_ONCE = 4096;

    /** The heap for a stored result's objects, digest, identity and map entry. */
    private static final int HEAP_BYTES = 384;

    /**
     * Identifies a stored result. It is comparable so that the hash map stays fast even if a client picks keys that
     * collide.
     */
    record Key(String identity, ByteBuffer key, int part) implements Comparable<Key> {
        private static final Comparator<Key> ORDER =
                Comparator.comparing(Key::identity).thenComparing(Key::key).thenComparingInt(Key::part);

        @Override
        public int compareTo(Key other) {
            return ORDER.compare(this, other);
        }
    }

    /**
     * The result of one write.
     *
     * @param timeMillis when it was made, on the clock of {@link RevisionedTable#elapsedMillis(io.quorate.Step)}
     * @param digest the hash of the request, which detects a key that is reused for a different request
     */
    record StoredResult(String identity, byte[] key, int part, long timeMillis, byte[] digest, byte[] reply) {
        private Key id() {
            return new Key(identity, ByteBuffer.wrap(key), part);
        }

        private long bytes() {
            return (long) OVERHEAD_BYTES + key.length + reply.length;
        }
    }

    private final Map<Key, StoredResult> receipts = new LinkedHashMap<>();
    private final PerIdentityLimit limit =
            new PerIdentityLimit("bytes of idempotency keys with their results", 256 << 20, 64 << 20);

    private final KvMemoryBudget memory;

    IdempotentResults(KvMemoryBudget memory) {
        this.memory = memory;
    }

    static long heapBytes(byte[] key, byte[] reply) {
        return HEAP_BYTES + HeapCost.ofArray(key.length) + HeapCost.ofArray(reply.length);
    }

    Collection<StoredResult> all() {
        return receipts.values();
    }

    /**
     * Returns the stored result if there is one. Otherwise it runs the request and stores its result. A request that
     * fails stores nothing, so its key can be used again.
     */
    byte[] runOnce(Command command, KvRequest.Idempotent idempotent, long periodMillis, Supplier<byte[]> run) {
        long nowMillis = RevisionedTable.elapsedMillis(command);
        long expiredMillis = nowMillis - periodMillis;
        byte[] digest = digest(command.payload());
        StoredResult first =
                receipts.get(new Key(command.caller(), ByteBuffer.wrap(idempotent.key()), idempotent.part()));
        if (first != null && first.timeMillis() > expiredMillis) {
            if (!Arrays.equals(first.digest(), digest)) {
                throw new ServiceException(
                        "This idempotency key was used for a different request, so nothing was done.");
            }
            return first.reply();
        }
        if (first != null) {
            remove(first);
        }
        expire(expiredMillis);
        limit.requireRoom(command.caller());
        byte[] reply = run.get();
        add(new StoredResult(command.caller(), idempotent.key(), idempotent.part(), nowMillis, digest, reply));
        return reply;
    }

    /** Stores a result, and returns whether its key was new. */
    boolean add(StoredResult stored) {
        limit.add(stored.identity(), stored.bytes());
        memory.hold(stored.identity(), heapBytes(stored.key(), stored.reply()));
        return receipts.put(stored.id(), stored) == null;
    }

    /**
     * Drops the results made up to this moment, oldest first. It drops a bounded number, so that one command stays
     * short.
     */
    void expire(long throughMillis) {
        for (int i = 0; i < MOST_EXPIRED_AT_ONCE && !receipts.isEmpty(); i++) {
            StoredResult oldest = all().iterator().next();
            if (oldest.timeMillis() > throughMillis) {
                return;
            }
            remove(oldest);
        }
    }

    private void remove(StoredResult stored) {
        receipts.remove(stored.id());
        limit.add(stored.identity(), -stored.bytes());
        memory.hold(stored.identity(), -heapBytes(stored.key(), stored.reply()));
    }

    private static byte[] digest(byte[] payload) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(payload);
        } catch (NoSuchAlgorithmException e) {
            throw new LocalFailureException("This Java has no SHA-256.", e);
        }
    }
}
