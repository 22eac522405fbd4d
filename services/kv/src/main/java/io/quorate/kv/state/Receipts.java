package io.quorate.kv.state;

import io.quorate.Command;
import io.quorate.HeapCost;
import io.quorate.LocalFailureException;
import io.quorate.ServiceException;
import io.quorate.kv.wire.Request;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** The results of writes that had idempotency keys, oldest first. None is dropped before its time. */
final class Receipts {
    static final int DIGEST_BYTES = 32;
    private static final int OVERHEAD_BYTES = 256;
    private static final int MOST_EXPIRED_AT_ONCE = 4096;

    /** A receipt's objects, digest and identity, and its place in the map. */
    private static final int HEAP_BYTES = 384;

    /** Comparable, so that keys chosen to collide cost a hash map no more than a tree. */
    record Key(String identity, ByteBuffer key, int part) implements Comparable<Key> {
        private static final Comparator<Key> ORDER =
                Comparator.comparing(Key::identity).thenComparing(Key::key).thenComparingInt(Key::part);

        @Override
        public int compareTo(Key other) {
            return ORDER.compare(this, other);
        }
    }

    /** @param timeMillis when it was made, by {@link Table#elapsedMillis(io.quorate.Step)} */
    record Receipt(String identity, byte[] key, int part, long timeMillis, byte[] digest, byte[] reply) {
        private Key id() {
            return new Key(identity, ByteBuffer.wrap(key), part);
        }

        private long bytes() {
            return (long) OVERHEAD_BYTES + key.length + reply.length;
        }
    }

    private final Map<Key, Receipt> receipts = new LinkedHashMap<>();
    private final Shares shares = new Shares("bytes of idempotency keys with their results", 256 << 20, 64 << 20);

    private final Memory memory;

    Receipts(Memory memory) {
        this.memory = memory;
    }

    static long heapBytes(byte[] key, byte[] reply) {
        return HEAP_BYTES + HeapCost.ofArray(key.length) + HeapCost.ofArray(reply.length);
    }

    Collection<Receipt> all() {
        return receipts.values();
    }

    /** Gives the first result, or runs the request and keeps its result. A request that fails leaves no receipt. */
    byte[] settle(Command command, Request.Once once, long periodMillis, Supplier<byte[]> run) {
        long nowMillis = Table.elapsedMillis(command);
        long expiredMillis = nowMillis - periodMillis;
        byte[] digest = digest(command.payload());
        Receipt first = receipts.get(new Key(command.caller(), ByteBuffer.wrap(once.key()), once.part()));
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
        shares.requireRoom(command.caller());
        byte[] reply = run.get();
        add(new Receipt(command.caller(), once.key(), once.part(), nowMillis, digest, reply));
        return reply;
    }

    /** Says whether its key was new. */
    boolean add(Receipt receipt) {
        shares.add(receipt.identity(), receipt.bytes());
        memory.hold(receipt.identity(), heapBytes(receipt.key(), receipt.reply()));
        return receipts.put(receipt.id(), receipt) == null;
    }

    /** Drops the receipts that were made until then, or as many as one command may. */
    void expire(long throughMillis) {
        for (int i = 0; i < MOST_EXPIRED_AT_ONCE && !receipts.isEmpty(); i++) {
            Receipt oldest = all().iterator().next();
            if (oldest.timeMillis() > throughMillis) {
                return;
            }
            remove(oldest);
        }
    }

    private void remove(Receipt receipt) {
        receipts.remove(receipt.id());
        shares.add(receipt.identity(), -receipt.bytes());
        memory.hold(receipt.identity(), -heapBytes(receipt.key(), receipt.reply()));
    }

    private static byte[] digest(byte[] payload) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(payload);
        } catch (NoSuchAlgorithmException e) {
            throw new LocalFailureException("This Java has no SHA-256.", e);
        }
    }
}
