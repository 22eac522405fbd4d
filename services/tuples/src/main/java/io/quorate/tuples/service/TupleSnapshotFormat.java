package io.quorate.tuples.service;

import io.quorate.QuorateException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import io.quorate.codec.RecordStreams;
import io.quorate.tuples.state.SpaceAccessControl;
import io.quorate.tuples.state.StoredLoan;
import io.quorate.tuples.state.StoredSpace;
import io.quorate.tuples.state.StoredTuple;
import io.quorate.tuples.state.TupleCaller;
import io.quorate.tuples.state.TupleStore;
import io.quorate.tuples.state.TupleWaiter;
import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.SpaceGrants;
import io.quorate.tuples.wire.SpaceSettings;
import io.quorate.tuples.wire.TupleEncoding;
import io.quorate.tuples.wire.TupleFields;
import io.quorate.tuples.wire.TupleLimits;
import io.quorate.tuples.wire.TupleRequest;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Writes the tuple space to a snapshot, and reads it back. A snapshot is a stream of length-prefixed records: the
 * version, the global settings, each space followed by its tuples, the waiters, and the grants. Indexes are not stored;
 * a restore rebuilds them.
 *
 * <p>Each record's length has 4 bytes. The version is 2 if any access is set, and otherwise 1.
 *
 * <pre>
 * Record                          Contents
 * first                           QTUP and the version, 4 bytes each
 * second                          who may make spaces, the last number given, the capacity, whether
 *                                 backups are restricted, and the counts of spaces and waiters
 * each space, by name             its name and rules; then a record with the count of its tuples
 * its tuples, by length and age   number, fields, readers, takers, session, end and loan
 * each waiter, by ticket          ticket, end, request and caller
 * in version 2, a count, and
 * then each identity, by name     the spaces that it may read, and those that it may write
 * </pre>
 */
final class TupleSnapshotFormat {
    private static final int MAGIC = 0x51545550; // QTUP
    private static final int VERSION = 1;

    /**
     * This version adds the grants. It is written only if any are set, so that a log of release 1.0.0 replays to the
     * same snapshots as it did then.
     */
    private static final int VERSION_WITH_ACCESS = 2;

    private static final int RECORD_BYTES = TupleLimits.TUPLE_BYTES + (16 << 10);
    private static final long LARGEST = 1L << 61;

    private TupleSnapshotFormat() {}

    static void write(TupleStore store, OutputStream out) throws IOException {
        Map<String, SpaceGrants> access = store.accessControl.all();
        ByteWriter record =
                ByteWriter.growing(4096).putInt(MAGIC).putInt(access.isEmpty() ? VERSION : VERSION_WITH_ACCESS);
        RecordStreams.drain(out, record);
        store.creators.write(record);
        record.putLong(store.lastNumber).putLong(store.capacityBytes).putBoolean(store.hasHeldRestrictedData);
        RecordStreams.drain(
                out,
                record.putInt(store.spaces.size()).putInt(store.waiters.all().size()));
        for (StoredSpace space : store.spaces.values()) {
            space.rules.write(record.putString(space.name));
            RecordStreams.drain(out, record);
            RecordStreams.drain(out, record.putLong(space.tuples));
            for (StoredTuple row : space.all()) {
                RecordStreams.drain(out, write(row, record));
            }
        }
        for (TupleWaiter waiter : store.waiters.all()) {
            record.putLong(waiter.ticket()).putLong(waiter.dueMillis());
            waiter.caller().write(waiter.request().write(record));
            RecordStreams.drain(out, record);
        }
        if (!access.isEmpty()) {
            RecordStreams.drain(out, record.putInt(access.size()));
            for (Map.Entry<String, SpaceGrants> entry : access.entrySet()) {
                SpaceGrants.writeEntry(entry, record);
                RecordStreams.drain(out, record);
            }
        }
    }

    private static ByteWriter write(StoredTuple row, ByteWriter record) {
        row.readers.write(record.putLong(row.number).putBytes(row.fields));
        row.takers.write(record);
        StoredLoan lease = row.lease;
        record.putLong(row.session).putLong(row.dueMillis).putBoolean(lease != null);
        if (lease != null) {
            lease.borrower().write(record.putLong(lease.number()));
            record.putLong(lease.dueMillis());
        }
        return record;
    }

    /** Fills a new store. */
    static void read(InputStream stream, TupleStore store, PoliciesAndTriggers extensions) throws IOException {
        DataInputStream in = new DataInputStream(stream);
        if (in.readInt() != 2 * Integer.BYTES || in.readInt() != MAGIC) {
            throw new IOException("This is no snapshot of the tuple space.");
        }
        int version = in.readInt();
        if (version != VERSION && version != VERSION_WITH_ACCESS) {
            throw new IOException("The snapshot has version " + version + ", and this release reads " + VERSION
                    + " and " + VERSION_WITH_ACCESS + ".");
        }
        try {
            int[] counts = next(in, record -> {
                store.creators = AllowList.read(record);
                store.lastNumber = record.getLong(0, LARGEST);
                store.capacityBytes = record.getLong(0, Long.MAX_VALUE);
                store.hasHeldRestrictedData = record.getBoolean();
                return new int[] {record.getCount(TupleLimits.SPACES), record.getCount(Integer.MAX_VALUE)};
            });
            Set<String> names = new HashSet<>();
            for (int left = counts[0]; left > 0; left--) {
                StoredSpace space = next(in, record -> readSpace(record, store, extensions));
                ByteReader.require(names.add(space.name), "a space is listed twice");
                readRows(in, store, space);
            }
            for (int left = counts[1]; left > 0; left--) {
                store.waiters.add(next(in, record -> readWaiter(record, store)));
            }
            if (version == VERSION_WITH_ACCESS) {
                readAccess(in, store.accessControl);
            }
        } catch (MalformedException e) {
            throw new IOException("The snapshot cannot be restored. " + TupleEncoding.describe(e), e);
        } catch (QuorateException e) {
            throw new IOException("The snapshot cannot be restored. " + e.getMessage(), e);
        }
    }

    private static void readAccess(DataInputStream in, SpaceAccessControl accessControl)
            throws IOException, MalformedException {
        int count = next(in, record -> record.getCount(SpaceAccessControl.MOST_IDENTITIES));
        ByteReader.require(count > 0, "no access is listed");
        for (; count > 0; count--) {
            Map.Entry<String, SpaceGrants> entry = next(in, SpaceGrants::readEntry);
            ByteReader.require(accessControl.all().ceilingKey(entry.getKey()) == null, "identities are out of order");
            accessControl.set(entry.getKey(), entry.getValue());
        }
    }

    private static StoredSpace readSpace(ByteReader record, TupleStore store, PoliciesAndTriggers extensions)
            throws MalformedException {
        StoredSpace space = store.create(TupleEncoding.getName(record));
        SpaceSettings rules = SpaceSettings.read(record);
        ByteReader.require(rules.owners() != null, "a space has no owners");
        extensions.requireInstalled(rules);
        space.setRules(rules);
        return space;
    }

    private static void readRows(DataInputStream in, TupleStore store, StoredSpace space)
            throws IOException, MalformedException {
        long[] newest = new long[TupleLimits.FIELDS + 1];
        for (long left = next(in, ByteReader::getLong); left > 0; left--) {
            StoredTuple row = next(in, record -> readRow(record, store, space));
            int length = TupleFields.count(row.fields);
            ByteReader.require(row.number > newest[length], "tuples are out of order");
            newest[length] = row.number;
            space.link(row);
            store.enter(row);
        }
    }

    private static StoredTuple readRow(ByteReader record, TupleStore store, StoredSpace space)
            throws MalformedException {
        StoredTuple row = new StoredTuple(
                space,
                record.getLong(1, store.lastNumber),
                TupleFields.read(record, false),
                AllowList.read(record),
                AllowList.read(record),
                record.getLong(),
                record.getLong(0, LARGEST));
        if (record.getBoolean()) {
            StoredLoan lease = new StoredLoan(
                    record.getLong(1, store.lastNumber), row, TupleCaller.read(record), record.getLong(1, LARGEST));
            ByteReader.require(!store.leases.containsKey(lease.number()), "a loan is listed twice");
            store.setLease(row, lease);
        }
        return row;
    }

    private static TupleWaiter readWaiter(ByteReader record, TupleStore store) throws MalformedException {
        long ticket = record.getLong(1, LARGEST);
        long dueMillis = record.getLong(1, LARGEST);
        TupleRequest.Await request = TupleRequest.Await.read(record);
        TupleWaiter waiter =
                new TupleWaiter(ticket, dueMillis, store.space(request.space()), TupleCaller.read(record), request);
        ByteReader.require(store.waiters.find(ticket) == null, "a waiter is listed twice");
        store.waiters.requireRoom(waiter.space(), waiter.caller(), request);
        return waiter;
    }

    private static <T> T next(DataInputStream in, ByteReader.Decoder<T> decoder)
            throws IOException, MalformedException {
        int length = in.readInt();
        ByteReader.require(length >= 0 && length <= RECORD_BYTES, "a record is too long");
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return TupleEncoding.decode(bytes, decoder);
    }
}
