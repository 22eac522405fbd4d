package io.quorate.tuples.service;

import io.quorate.QuorateException;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Records;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.tuples.wire.Fields;
import io.quorate.tuples.wire.Grants;
import io.quorate.tuples.wire.Limits;
import io.quorate.tuples.wire.Request;
import io.quorate.tuples.wire.Rules;
import io.quorate.tuples.wire.TupleEncoding;
import io.quorate.tuples.wire.Who;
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
 */
final class Snapshots {
    private static final int MAGIC = 0x51545550; // QTUP
    private static final int VERSION = 1;

    /**
     * This version adds the grants. It is written only if any are set, so that a log of release 1.0.0 replays to the
     * same snapshots as it did then.
     */
    private static final int VERSION_WITH_ACCESS = 2;

    private static final int RECORD_BYTES = Limits.TUPLE_BYTES + (16 << 10);
    private static final long LARGEST = 1L << 61;

    private Snapshots() {}

    static void write(Store store, OutputStream out) throws IOException {
        Map<String, Grants> access = store.rights.all();
        Sink record = Sink.growing(4096).putInt(MAGIC).putInt(access.isEmpty() ? VERSION : VERSION_WITH_ACCESS);
        Records.drain(out, record);
        store.creators.write(record);
        record.putLong(store.lastNumber).putLong(store.capacityBytes).putBoolean(store.secretive);
        Records.drain(
                out,
                record.putInt(store.spaces.size()).putInt(store.waiters.all().size()));
        for (Space space : store.spaces.values()) {
            space.rules.write(record.putString(space.name));
            Records.drain(out, record);
            Records.drain(out, record.putLong(space.tuples));
            for (Row row : space.all()) {
                Records.drain(out, write(row, record));
            }
        }
        for (Waiter waiter : store.waiters.all()) {
            record.putLong(waiter.ticket()).putLong(waiter.dueMillis());
            waiter.caller().write(waiter.request().write(record));
            Records.drain(out, record);
        }
        if (!access.isEmpty()) {
            Records.drain(out, record.putInt(access.size()));
            for (Map.Entry<String, Grants> entry : access.entrySet()) {
                Grants.writeEntry(entry, record);
                Records.drain(out, record);
            }
        }
    }

    private static Sink write(Row row, Sink record) {
        row.readers.write(record.putLong(row.number).putBytes(row.fields));
        row.takers.write(record);
        Lease lease = row.lease;
        record.putLong(row.session).putLong(row.dueMillis).putBoolean(lease != null);
        if (lease != null) {
            lease.borrower().write(record.putLong(lease.number()));
            record.putLong(lease.dueMillis());
        }
        return record;
    }

    /** Fills a new store. */
    static void read(InputStream stream, Store store, Extensions extensions) throws IOException {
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
                store.creators = Who.read(record);
                store.lastNumber = record.getLong(0, LARGEST);
                store.capacityBytes = record.getLong(0, Long.MAX_VALUE);
                store.secretive = record.getBoolean();
                return new int[] {record.getCount(Limits.SPACES), record.getCount(Integer.MAX_VALUE)};
            });
            Set<String> names = new HashSet<>();
            for (int left = counts[0]; left > 0; left--) {
                Space space = next(in, record -> readSpace(record, store, extensions));
                Source.require(names.add(space.name), "a space is listed twice");
                readRows(in, store, space);
            }
            for (int left = counts[1]; left > 0; left--) {
                store.waiters.add(next(in, record -> readWaiter(record, store)));
            }
            if (version == VERSION_WITH_ACCESS) {
                readAccess(in, store.rights);
            }
        } catch (MalformedException e) {
            throw new IOException("The snapshot cannot be restored. " + TupleEncoding.describe(e), e);
        } catch (QuorateException e) {
            throw new IOException("The snapshot cannot be restored. " + e.getMessage(), e);
        }
    }

    private static void readAccess(DataInputStream in, Rights rights) throws IOException, MalformedException {
        int count = next(in, record -> record.getCount(Rights.MOST_IDENTITIES));
        Source.require(count > 0, "no access is listed");
        for (; count > 0; count--) {
            Map.Entry<String, Grants> entry = next(in, Grants::readEntry);
            Source.require(rights.all().ceilingKey(entry.getKey()) == null, "identities are out of order");
            rights.set(entry.getKey(), entry.getValue());
        }
    }

    private static Space readSpace(Source record, Store store, Extensions extensions) throws MalformedException {
        Space space = store.create(TupleEncoding.getName(record));
        Rules rules = Rules.read(record);
        Source.require(rules.owners() != null, "a space has no owners");
        extensions.requireInstalled(rules);
        space.setRules(rules);
        return space;
    }

    private static void readRows(DataInputStream in, Store store, Space space) throws IOException, MalformedException {
        long[] newest = new long[Limits.FIELDS + 1];
        for (long left = next(in, Source::getLong); left > 0; left--) {
            Row row = next(in, record -> readRow(record, store, space));
            int length = Fields.count(row.fields);
            Source.require(row.number > newest[length], "tuples are out of order");
            newest[length] = row.number;
            space.link(row);
            store.enter(row);
        }
    }

    private static Row readRow(Source record, Store store, Space space) throws MalformedException {
        Row row = new Row(
                space,
                record.getLong(1, store.lastNumber),
                Fields.read(record, false),
                Who.read(record),
                Who.read(record),
                record.getLong(),
                record.getLong(0, LARGEST));
        if (record.getBoolean()) {
            Lease lease = new Lease(
                    record.getLong(1, store.lastNumber), row, Caller.read(record), record.getLong(1, LARGEST));
            Source.require(!store.leases.containsKey(lease.number()), "a loan is listed twice");
            store.setLease(row, lease);
        }
        return row;
    }

    private static Waiter readWaiter(Source record, Store store) throws MalformedException {
        long ticket = record.getLong(1, LARGEST);
        long dueMillis = record.getLong(1, LARGEST);
        Request.Await request = Request.Await.read(record);
        Waiter waiter = new Waiter(ticket, dueMillis, store.space(request.space()), Caller.read(record), request);
        Source.require(store.waiters.find(ticket) == null, "a waiter is listed twice");
        store.waiters.requireRoom(waiter.space(), waiter.caller(), request);
        return waiter;
    }

    private static <T> T next(DataInputStream in, Source.Decoder<T> decoder) throws IOException, MalformedException {
        int length = in.readInt();
        Source.require(length >= 0 && length <= RECORD_BYTES, "a record is too long");
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return TupleEncoding.decode(bytes, decoder);
    }
}
