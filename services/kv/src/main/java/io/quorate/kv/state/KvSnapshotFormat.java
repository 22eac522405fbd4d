package io.quorate.kv.state;

import io.quorate.QuorateException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.KvRowFormat;
import io.quorate.kv.wire.KvSetting;
import io.quorate.kv.wire.PrefixGrants;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the store to a snapshot, and reads it back. A snapshot is a marker and a version, followed by sections of
 * length-prefixed items. A zero length ends a section.
 *
 * <p>The rows are written as they were at the oldest kept revision, followed by each change since. So no row appears
 * twice, and a restore rebuilds the current rows and all indexes by replaying the changes.
 *
 * <p>The writer picks the lowest version that can express the state, so that a log of an earlier release replays to the
 * same snapshots as it did then. Version 3 adds each change's {@link KeyChange#elapsedMillis} to version 2, and is needed
 * only if that differs from the change's date. Version 4 also has a section for the revisions that restores have
 * skipped, and is needed only while the history reaches back past a restore.
 *
 * <p>Version 2 starts with {@code QKVS}, the version in 4 bytes, and an item with the oldest revision, its time, the
 * last lease id and the five settings. Each item's length has 4 bytes. Six sections follow:
 *
 * <pre>
 * Section                                                       Sorted by
 * identities with their prefixes                                name
 * leases: id, owner, time to live, revision held                id
 * idempotency keys: identity, key, step, time,                  first use
 *     the request's SHA-256, the result
 * waiting watches: ticket, identity, request                    ticket
 * the rows of the oldest revision                               key
 * the row of each change since                                  execution
 * </pre>
 *
 * <p>In version 3, each change's row is followed by 8 bytes with the moment from which it ages, which is agreed time
 * less skipped time. An idempotency key's time is such a moment too. Version 4 puts its section before the rows. For
 * each restore, it holds the last revision before it and the one from which the store went on.
 *
 * <p>A restore refuses bytes that it would not write again exactly. The leases' deadlines are timers, which the library
 * stores beside the snapshot.
 */
public final class KvSnapshotFormat {
    private static final int MARK = 0x514B5653; // QKVS
    private static final int VERSION = 2;
    private static final int VERSION_WITH_AGES = 3;
    private static final int VERSION_WITH_SKIPS = 4;
    private static final int BUFFER_BYTES = 64 << 10;

    /**
     * Memory for a longer item is allocated only as its bytes arrive, so that a false length cannot exhaust the heap.
     */
    private static final int TRUSTED_BYTES = 1 << 20;

    private record Skip(long lastBefore, long firstAfter) {
        Skip {
            require(
                    lastBefore < firstAfter && firstAfter <= Long.MAX_VALUE / 2,
                    "A restore's revisions are out of range.");
        }
    }

    /** The first item of a snapshot, as an empty store with its settings, and the id of the newest lease. */
    private record Head(KvStateMachine state, long lastLease) {}

    /** Reads one item of a section into the store. */
    private interface ItemReader {
        void read(ByteReader item) throws MalformedException;
    }

    private KvSnapshotFormat() {}

    public static void write(KvStateMachine state, OutputStream stream) throws IOException {
        Writer out = new Writer(stream);
        ChangeHistory history = state.table.history();
        out.number(MARK);
        int version = versionFor(history);
        out.number(version);
        out.item(state.settings
                .write(KvEncoding.newWriter()
                        .putLong(history.oldestRevision())
                        .putLong(history.oldestMillis())
                        .putLong(state.leases.lastId()))
                .toBytes());
        out.section(
                state.accessControl.all().entrySet(),
                (own, to) -> own.getValue().write(to.putBytes(KvEncoding.nameBytes(own.getKey()))));
        out.section(
                state.leases.all(),
                (lease, to) -> to.putLong(lease.id())
                        .putBytes(KvEncoding.nameBytes(lease.owner()))
                        .putLong(lease.lifeMillis())
                        .putLong(lease.heldRevision()));
        out.section(
                state.results.all(),
                (stored, to) -> to.putBytes(KvEncoding.nameBytes(stored.identity()))
                        .putBytes(stored.key())
                        .putInt(stored.part())
                        .putLong(stored.timeMillis())
                        .putBytes(stored.digest())
                        .putBytes(stored.reply()));
        out.section(
                state.watches.all(),
                (watcher, to) -> to.putLong(watcher.ticket())
                        .putBytes(KvEncoding.nameBytes(watcher.identity()))
                        .putBytes(watcher.request().encode()));
        if (version == VERSION_WITH_SKIPS) {
            out.section(
                    history.skips().entrySet(),
                    (skip, to) -> to.putLong(skip.getValue()).putLong(skip.getKey()));
        }
        SortedRowIterator oldest = state.table.walkAt(history.oldestRevision(), KeySpan.ALL, false);
        for (byte[] row = oldest.next(); row != null; row = oldest.next()) {
            if (!KvRowFormat.isDeletion(row)) {
                out.item(row);
            }
        }
        out.number(0);
        for (int place = 0; place < history.size(); place++) {
            KeyChange change = history.get(place);
            out.item(change.after());
            if (version >= VERSION_WITH_AGES) {
                out.number((int) (change.elapsedMillis() >> Integer.SIZE));
                out.number((int) change.elapsedMillis());
            }
        }
        out.number(0);
        out.drain();
    }

    private static int versionFor(ChangeHistory history) {
        if (!history.skips().isEmpty()) {
            return VERSION_WITH_SKIPS;
        }
        return history.datesGiveAges() ? VERSION : VERSION_WITH_AGES;
    }

    /** Accepts only what {@link #write} could give again byte for byte, and reads no further than its end. */
    public static KvStateMachine read(InputStream in) throws IOException {
        if (number(in) != MARK) {
            throw new IOException("This is not a snapshot of the key-value store.");
        }
        int version = number(in);
        if (version < VERSION || version > VERSION_WITH_SKIPS) {
            throw new IOException("The snapshot has format version " + version + ", and this store reads " + VERSION
                    + " to " + VERSION_WITH_SKIPS + ".");
        }
        try {
            Head head = item(take(in, number(in)), KvSnapshotFormat::readHead);
            KvStateMachine state = head.state();
            section(in, item -> readGrants(item, state.accessControl));
            section(in, item -> readLease(item, state.leases));
            state.leases.skipThrough(head.lastLease());
            section(in, item -> readStoredResult(item, state.results));
            section(in, item -> readWatcher(item, state.watches));
            Deque<Skip> skips = new ArrayDeque<>();
            if (version == VERSION_WITH_SKIPS) {
                section(in, item -> skips.add(new Skip(item.getLong(), item.getLong())));
            }
            readRows(in, state, version >= VERSION_WITH_AGES, skips);
            require(skips.isEmpty(), "A restore does not follow from the changes before it.");
            require(version == versionFor(state.table.history()), "Its version does not suit its history.");
            return state;
        } catch (IllegalArgumentException | QuorateException e) {
            throw new IOException("The key-value snapshot is damaged. " + e.getMessage(), e);
        }
    }

    private static Head readHead(ByteReader in) throws MalformedException {
        ChangeHistory history = new ChangeHistory(in.getLong(), in.getLong());
        KvLimits.requireWithin("The oldest revision", history.oldestRevision(), 0, Long.MAX_VALUE / 2);
        long lastLease = in.getLong();
        KvStateMachine state = new KvStateMachine(history);
        for (KvSetting setting : KvSetting.ALL) {
            state.settings.set(setting, in.getLong());
        }
        return new Head(state, lastLease);
    }

    private static void readGrants(ByteReader in, KvAccessControl accessControl) throws MalformedException {
        String identity = KvLimits.requireName(KvEncoding.getName(in));
        require(accessControl.all().ceilingKey(identity) == null, "Its identities do not ascend.");
        accessControl.set(identity, PrefixGrants.read(in));
    }

    private static void readLease(ByteReader in, LeaseTable leases) throws MalformedException {
        leases.skipThrough(in.getLong() - 1);
        String owner = KvLimits.requireName(KvEncoding.getName(in));
        long lifeMillis = in.getLong();
        long heldRevision = in.getLong();
        KvRequest.GrantLease checked =
                new KvRequest.GrantLease(lifeMillis, heldRevision != LeaseTable.NO_HOLD, heldRevision);
        leases.grant(owner, checked.lifeMillis(), heldRevision);
    }

    private static void readStoredResult(ByteReader in, IdempotentResults results) throws MalformedException {
        IdempotentResults.StoredResult stored = new IdempotentResults.StoredResult(
                KvLimits.requireName(KvEncoding.getName(in)),
                in.getBytes(),
                in.getInt(),
                in.getLong(),
                in.getBytes(),
                in.getBytes());
        require(stored.digest().length == IdempotentResults.DIGEST_BYTES, "A request's digest has the wrong length.");
        require(results.add(stored), "An idempotency key appears twice.");
    }

    private static void readWatcher(ByteReader in, ParkedWatches watches) throws MalformedException {
        long ticket = in.getLong();
        require(ticket > watches.lastTicket(), "Its watches do not ascend.");
        String identity = KvLimits.requireName(KvEncoding.getName(in));
        if (!(KvRequest.decode(in.getBytes()) instanceof KvRequest.Watch request)) {
            throw new IllegalArgumentException("A parked request is not a watch.");
        }
        watches.add(new ParkedWatches.Watcher(ticket, identity, request));
    }

    private static void readRows(InputStream in, KvStateMachine state, boolean withAges, Deque<Skip> skips)
            throws IOException {
        RevisionedTable table = state.table;
        byte[] previous = RevisionedTable.NOTHING;
        for (byte[] row = row(in); row != null; row = row(in)) {
            require(KvRowFormat.compareKey(row, previous) > 0, "Its keys do not ascend.");
            require(
                    !KvRowFormat.isDeletion(row) && KvRowFormat.revision(row) <= table.revision(),
                    "A row is not of the oldest revision.");
            table.load(row);
            previous = KvRowFormat.key(row);
        }
        for (byte[] row = row(in); row != null; row = row(in)) {
            long madeMillis = withAges ? ByteBuffer.wrap(take(in, Long.BYTES)).getLong() : KvRowFormat.timeMillis(row);
            if (KvRowFormat.revision(row) != table.revision()) {
                replaySkips(table, skips);
            }
            require(table.replay(row, madeMillis), "A change does not follow from those before it.");
        }
        replaySkips(table, skips);
        SortedRowIterator current = table.walk(KeySpan.ALL, false);
        for (byte[] row = current.next(); row != null; row = current.next()) {
            if (KvRowFormat.lease(row) != KvRowFormat.NO_LEASE) {
                LeaseTable.StoredLease lease = state.leases.get(KvRowFormat.lease(row));
                require(
                        lease != null && lease.keys().size() <= KvLimits.LEASE_KEYS,
                        "A key's lease is missing or too large.");
            }
        }
    }

    private static void replaySkips(RevisionedTable table, Deque<Skip> skips) {
        while (!skips.isEmpty() && skips.getFirst().lastBefore() == table.revision()) {
            table.skipTo(skips.removeFirst().firstAfter());
        }
    }

    private static byte @Nullable [] row(InputStream in) throws IOException {
        int length = number(in);
        if (length == 0) {
            return null;
        }
        byte[] row = take(in, length);
        require(KvRowFormat.isWellFormed(row), "A row is malformed.");
        return row;
    }

    private static void section(InputStream in, ItemReader reader) throws IOException {
        for (int length = number(in); length != 0; length = number(in)) {
            item(take(in, length), item -> {
                reader.read(item);
                return item;
            });
        }
    }

    private static <T> T item(byte[] bytes, ByteReader.Decoder<T> decoder) {
        return KvEncoding.decode(bytes, "one of its items", in -> {
            T value = decoder.decode(in);
            in.requireEnd();
            return value;
        });
    }

    private static int number(InputStream in) throws IOException {
        return ByteBuffer.wrap(take(in, Integer.BYTES)).getInt();
    }

    private static byte[] take(InputStream in, int length) throws IOException {
        KvLimits.requireWithin("An item's length", length, 0, KvLimits.REQUEST_BYTES);
        byte[] bytes = new byte[Math.min(length, TRUSTED_BYTES)];
        int filled = 0;
        while (true) {
            filled += in.readNBytes(bytes, filled, bytes.length - filled);
            if (filled < bytes.length) {
                throw new EOFException("The key-value snapshot is cut short.");
            }
            if (filled == length) {
                return bytes;
            }
            bytes = Arrays.copyOf(bytes, (int) Math.min(length, 2L * filled));
        }
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    /** Buffers small items, because a call to the stream for each would cost more than copying it. */
    private static final class Writer {
        private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
        private final OutputStream out;

        Writer(OutputStream out) {
            this.out = out;
        }

        void number(int number) throws IOException {
            if (buffer.remaining() < Integer.BYTES) {
                drain();
            }
            buffer.putInt(number);
        }

        void item(byte[] item) throws IOException {
            number(item.length);
            if (item.length > buffer.remaining()) {
                drain();
            }
            if (item.length > buffer.remaining()) {
                out.write(item);
            } else {
                buffer.put(item);
            }
        }

        <T> void section(Collection<T> items, BiConsumer<T, ByteWriter> writer) throws IOException {
            for (T each : items) {
                ByteWriter item = KvEncoding.newWriter();
                writer.accept(each, item);
                item(item.toBytes());
            }
            number(0);
        }

        void drain() throws IOException {
            out.write(buffer.array(), buffer.arrayOffset(), buffer.position());
            buffer.clear();
        }
    }
}
