package io.quorate.kv;

import static io.quorate.kv.wire.StrictUtf8.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.clientthreads.BackgroundCalls;
import io.quorate.clientthreads.UninterruptibleWaits;
import io.quorate.codec.ByteReader;
import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.ScanPage;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * Calls a cluster that runs {@link KeyValueStore}. Thread-safe. Text is stored as UTF-8.
 *
 * <p>Each call is atomic and linearizable, unless it says that it goes in pages or steps. An argument that is past a limit
 * throws {@link IllegalArgumentException} before anything is sent. A {@link io.quorate.DeniedException}, a {@link
 * RefusedException} (a quota or a limit) and the store's own {@link io.quorate.ServiceException}s change nothing. Other
 * failures are the {@link Client}'s.
 */
public final class KeyValueClient {
    private final KvRequestSender sender;

    /** Wraps a client, which remains the caller's to close. */
    public KeyValueClient(Client client) {
        this(new KvRequestSender(requireNonNull(client, "client"), null));
    }

    private KeyValueClient(KvRequestSender sender) {
        this.sender = sender;
    }

    /** The key's value, if it has one. */
    public Optional<byte[]> get(byte[] key) {
        return run(Operation.value(key));
    }

    /** The key's value, if it has one. */
    public Optional<String> get(String key) {
        return get(bytes(key)).map(value -> new String(value, UTF_8));
    }

    /** The key's value with its revision, if it has one. */
    public Optional<Entry> entry(byte[] key) {
        return run(Operation.get(key));
    }

    /** The key's value with its revision, if it has one. */
    public Optional<Entry> entry(String key) {
        return entry(bytes(key));
    }

    /** Stores a value, and gives the revision. Key and value, with 11 more bytes, must fit in {@code request.max-bytes}. */
    public long put(byte[] key, byte[] value) {
        return run(Operation.put(key, value));
    }

    /** Stores a value, and gives the revision. */
    public long put(String key, String value) {
        return put(bytes(key), bytes(value));
    }

    /** Stores a value if the key is missing, and says whether it did. */
    public boolean putIfAbsent(byte[] key, byte[] value) {
        return runIf(Condition.exists(key).negated(), Operation.put(key, value));
    }

    /** Stores a value if the key is missing, and says whether it did. */
    public boolean putIfAbsent(String key, String value) {
        return putIfAbsent(bytes(key), bytes(value));
    }

    /** Stores a value if the key has the expected one, and says whether it did. */
    public boolean compareAndSet(byte[] key, byte[] expected, byte[] value) {
        return runIf(Condition.valueIs(key, expected), Operation.put(key, value));
    }

    /** Stores a value if the key has the expected one, and says whether it did. */
    public boolean compareAndSet(String key, String expected, String value) {
        return compareAndSet(bytes(key), bytes(expected), bytes(value));
    }

    /** Removes a key, and says whether it was there. */
    public boolean delete(byte[] key) {
        return run(Operation.delete(key));
    }

    /** Removes a key, and says whether it was there. */
    public boolean delete(String key) {
        return delete(bytes(key));
    }

    /** Removes a key if it has the expected value, and says whether it did. */
    public boolean compareAndDelete(byte[] key, byte[] expected) {
        return runIf(Condition.valueIs(key, expected), Operation.delete(key));
    }

    /** Removes a key if it has the expected value, and says whether it did. */
    public boolean compareAndDelete(String key, String expected) {
        return compareAndDelete(bytes(key), bytes(expected));
    }

    /**
     * Removes a range of any size, in atomic steps of up to 8,192 keys, and gives their number. A failure may leave the
     * later keys. {@link Operation#delete(Range)} is atomic as a whole.
     */
    public long delete(Range range) {
        long count = 0;
        KeySpan rest = range.span;
        for (int part = 0; ; part++) {
            ScanPage step =
                    KvRequestSender.decodeReply(sender.send(new KvRequest.DeleteRangeStep(rest), part), ScanPage::read);
            count += step.count();
            byte[] last = step.last();
            if (last == null) {
                return count;
            }
            rest = rest.past(last, false);
        }
    }

    /**
     * Adds to a counter, which is stored as decimal text and is 0 while its key is missing. The key keeps its lease.
     *
     * @return the sum
     * @throws io.quorate.ServiceException if the value is not such a number or the sum overflows
     */
    public long add(byte[] key, long amount) {
        return run(Operation.add(key, amount));
    }

    /** As {@link #add(byte[], long)}. */
    public long add(String key, long amount) {
        return add(bytes(key), amount);
    }

    /**
     * Sets these fields of a {@linkplain Records record} and keeps its others, and its lease.
     *
     * @return false, having changed nothing, if the key is missing
     * @throws io.quorate.ServiceException if the value is not a record or would grow past its limit
     */
    public boolean update(byte[] key, Map<String, byte[]> fields) {
        return run(Operation.update(key, fields));
    }

    /**
     * The range's entries, fetched in pages as the iteration reaches them. Writes may fall between two pages, and a key
     * that is there throughout is seen exactly once. A {@link #snapshot} shows one revision.
     */
    public Iterable<Entry> scan(Range range) {
        return scan(range, Long.MAX_VALUE);
    }

    /** As {@link #scan(Range)}, up to a number of entries. */
    public Iterable<Entry> scan(Range range, long limit) {
        return PagedEntryIterator.scan(sender, range, KvRequest.NOW, limit);
    }

    /** The number of keys in a range. */
    public long count(Range range) {
        return run(Operation.count(range));
    }

    /** Runs an operation and waits for its result. */
    public <T> T run(Operation<T> operation) {
        return sender.call(operation.op, operation.result);
    }

    /** Runs a transaction and waits for its outcome. */
    public Outcome run(Transaction transaction) {
        return sender.call(transaction.request(), transaction::outcome);
    }

    /**
     * Starts an operation, as {@link Client#submit} does. One thread's writes run in the order that it submits them. A
     * read is sure to see only the writes that have completed.
     */
    public <T> CompletableFuture<T> submit(Operation<T> operation) {
        return sender.submit(operation.op, operation.result);
    }

    /** Starts a transaction, as {@link #submit(Operation)} does. */
    public CompletableFuture<Outcome> submit(Transaction transaction) {
        return sender.submit(transaction.request(), transaction::outcome);
    }

    /**
     * A client for one write that runs at most once, even if another process of this identity repeats it. Within the
     * idempotency period, a day by default, the same write with the same key gives the first result, and a different
     * one a {@link io.quorate.ServiceException}. A write that failed leaves the key unused. Reads, locks, renewed
     * leases and map views ignore the key.
     *
     * @param idempotencyKey 1 to 256 bytes
     */
    public KeyValueClient once(String idempotencyKey) {
        return new KeyValueClient(new KvRequestSender(sender.client(), bytes(idempotencyKey)));
    }

    /** The changes to a range from now on. */
    public Watch watch(Range range) {
        return watch(range, run(Transaction.of()).revision() + 1);
    }

    /** The changes to a range, starting with those of a revision, which may be past or future. The first revision is 1. */
    public Watch watch(Range range, long fromRevision) {
        return new Watch(sender.client(), range.span, fromRevision);
    }

    /**
     * A lease that is renewed until it is closed. If this process dies, it ends within the time to live, which has the
     * limits of {@link #grantLease}.
     */
    public Lease lease(Duration timeToLive) {
        return Lease.grant(
                sender.client(), new KvRequest.GrantLease(KvRequestSender.millis(timeToLive), false, KvRequest.NOW));
    }

    /**
     * Gives the id of a lease that nothing renews by itself, as for keys that are to expire. The time to live is from
     * 100 ms to 3,650 days.
     */
    public long grantLease(Duration timeToLive) {
        return sender.call(
                new KvRequest.GrantLease(KvRequestSender.millis(timeToLive), false, KvRequest.NOW), reply -> {
                    long id = reply.getLong();
                    long unusedRevision = reply.getLong();
                    return id;
                });
    }

    /**
     * Starts the time to live of one of this identity's leases afresh. Gives false if it has ended.
     *
     * @throws io.quorate.DeniedException if it is another identity's
     */
    public boolean renewLease(long id) {
        return sender.withoutIdempotencyKey().call(new KvRequest.RenewLease(id), ByteReader::getBoolean);
    }

    /**
     * Ends one of this identity's leases, and deletes its keys in one revision. Gives false if it had ended. It is
     * sent on an interrupted thread too.
     *
     * @throws io.quorate.DeniedException if it is another identity's
     */
    public boolean revokeLease(long id) {
        return UninterruptibleWaits.await(BackgroundCalls.of(sender.client())
                .startCleanUp(client -> new KvRequestSender(client, null)
                        .submit(new KvRequest.RevokeLease(id), ByteReader::getBoolean)));
    }

    /**
     * Waits for a lock, which needs the right to write under {@code name/}. It is held by a {@link #lease}. The name
     * must not be empty. A call that throws has left its place in the queue.
     */
    public Lock lock(String name, Duration timeToLive) throws InterruptedException {
        return campaign(name, "", timeToLive);
    }

    /** As {@link #lock}, but it waits for a time at most, and is empty if the lock was not had by then. */
    public Optional<Lock> tryLock(String name, Duration timeToLive, Duration wait) throws InterruptedException {
        return Lock.acquire(withoutIdempotencyKey(), name, "", timeToLive, wait);
    }

    /** Waits to become an election's leader. This is a {@link #lock} with a value, such as an address, for others to see. */
    public Lock campaign(String name, String value, Duration timeToLive) throws InterruptedException {
        return Lock.acquire(withoutIdempotencyKey(), name, value, timeToLive, WaitDeadline.NEVER)
                .orElseThrow();
    }

    /**
     * The leader of an election, or the holder of a lock: the value is its own, and the revision is its fencing token. A
     * watch on the prefix {@code name/} says when to ask again.
     */
    public Optional<Entry> leader(String name) {
        return Lock.queue(this, name).stream().findFirst();
    }

    /** Opens a view of the store as it is now, which later writes do not change. */
    public Snapshot snapshot() {
        return new Snapshot(sender.withoutIdempotencyKey(), KvRequest.NOW);
    }

    /**
     * The store as it was at a revision.
     *
     * @throws HistoryGoneException if that is before the {@linkplain StoreStatus#oldestRevision oldest}
     */
    public Snapshot snapshot(long revision) {
        KvLimits.requireRevision(revision);
        return new Snapshot(sender.withoutIdempotencyKey(), revision);
    }

    /**
     * The newest revision whose date is not after this one. For a date to come, it is the newest of all.
     *
     * @throws HistoryGoneException if that is before the {@linkplain StoreStatus#oldestRevision oldest}
     */
    public long revisionAt(Instant time) {
        return sender.call(KvRequestSender.revisionAt(time), ByteReader::getLong);
    }

    /** The kept versions of a key, deletions included, newest first and fetched in pages. It is refused without retention. */
    public Iterable<Entry> history(byte[] key) {
        return PagedEntryIterator.history(sender, KvLimits.requireKey(key.clone()));
    }

    /** As {@link #history(byte[])}. */
    public Iterable<Entry> history(String key) {
        return history(bytes(key));
    }

    /**
     * Undoes changes.
     *
     * @throws HistoryGoneException if the revision is before the {@linkplain StoreStatus#oldestRevision oldest}
     */
    public Rewound run(Rewind rewind) {
        try (Snapshot hold = holdIfKept(rewind.revision())) {
            return rewind.run(sender::send);
        }
    }

    /** The store's revision, size and settings. */
    public StoreStatus status() {
        return sender.call(new KvRequest.Status(), StoreStatus::new);
    }

    /**
     * The keys that start with a prefix, as a map of text without that prefix. Each call on one key is atomic, iteration
     * is a {@link #scan}, and nulls are not stored.
     */
    public ConcurrentMap<String, String> asMap(String prefix) {
        return new KvMapView(withoutIdempotencyKey(), prefix);
    }

    /**
     * Opens a snapshot so that the revision is not dropped from the history while a rewind is running. Returns null if
     * that is refused, because the rewind may still succeed without it.
     */
    private @Nullable Snapshot holdIfKept(long revision) {
        try {
            return snapshot(revision);
        } catch (HistoryGoneException | RefusedException e) {
            return null;
        }
    }

    private boolean runIf(Condition condition, Operation<?> operation) {
        return run(Transaction.when(condition).then(operation)).succeeded();
    }

    private KeyValueClient withoutIdempotencyKey() {
        return new KeyValueClient(sender.withoutIdempotencyKey());
    }
}
