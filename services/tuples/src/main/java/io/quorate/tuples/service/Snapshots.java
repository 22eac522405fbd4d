package io.quorate.tuples.service;

import io.quorate.QuorateException;
import io.quorate.tuples.wire.Fields;
import io.quorate.tuples.wire.Grants;
import io.quorate.tuples.wire.Limits;
import io.quorate.tuples.wire.Reader;
import io.quorate.tuples.wire.Request;
import io.quorate.tuples.wire.Rules;
import io.quorate.tuples.wire.Who;
import io.quorate.tuples.wire.Writer;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The state as a stream of records, each behind its length. Indexes are not part of it. */
final class Snapshots {
    private static final int MAGIC = 0x51545550; // QTUP
    private static final int VERSION = 1;

    /** The identities' access follows the waiters. It is written only if any is set, so an old log replays to its snapshots. */
    private static final int VERSION_WITH_ACCESS = 2;

    private static final int RECORD_BYTES = Limits.TUPLE_BYTES + (16 << 10);
    private static final long LARGEST = 1L << 61;

    private Snapshots() {}

    static void write(Store store, OutputStream out) throws IOException {
        Map<String, Grants> access = store.rights.all();
        Writer record = new Writer(4096).putInt(MAGIC).putInt(access.isEmpty() ? VERSION : VERSION_WITH_ACCESS);
        record.drainTo(out);
        store.creators.write(record);
        record.putLong(store.lastNumber).putLong(store.capacityBytes).putBoolean(store.secretive);
        record.putInt(store.spaces.size()).putInt(store.waiters.all().size()).drainTo(out);
        for (Space space : store.spaces.values()) {
            space.rules.write(record.putText(space.name));
            record.drainTo(out);
            record.putLong(space.tuples).drainTo(out);
            for (Row row : space.all()) {
                write(row, record).drainTo(out);
            }
        }
        for (Waiter waiter : store.waiters.all()) {
            record.putLong(waiter.ticket()).putLong(waiter.dueMillis());
            waiter.caller().write(waiter.request().write(record));
            record.drainTo(out);
        }
        if (!access.isEmpty()) {
            record.putInt(access.size()).drainTo(out);
            for (Map.Entry<String, Grants> entry : access.entrySet()) {
                Grants.writeEntry(entry, record);
                record.drainTo(out);
            }
        }
    }

    private static Writer write(Row row, Writer record) {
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
                Reader.require(names.add(space.name), "a space is listed twice");
                readRows(in, store, space);
            }
            for (int left = counts[1]; left > 0; left--) {
                store.waiters.add(next(in, record -> readWaiter(record, store)));
            }
            if (version == VERSION_WITH_ACCESS) {
                readAccess(in, store.rights);
            }
        } catch (QuorateException e) {
            throw new IOException("The snapshot cannot be restored. " + e.getMessage(), e);
        }
    }

    private static void readAccess(DataInputStream in, Rights rights) throws IOException {
        int count = next(in, record -> record.getCount(Rights.MOST_IDENTITIES));
        Reader.require(count > 0, "no access is listed");
        for (; count > 0; count--) {
            Map.Entry<String, Grants> entry = next(in, Grants::readEntry);
            Reader.require(rights.all().ceilingKey(entry.getKey()) == null, "identities are out of order");
            rights.set(entry.getKey(), entry.getValue());
        }
    }

    private static Space readSpace(Reader record, Store store, Extensions extensions) {
        Space space = store.create(record.getName());
        Rules rules = Rules.read(record);
        Reader.require(rules.owners() != null, "a space has no owners");
        extensions.requireInstalled(rules);
        space.setRules(rules);
        return space;
    }

    private static void readRows(DataInputStream in, Store store, Space space) throws IOException {
        long[] newest = new long[Limits.FIELDS + 1];
        for (long left = next(in, Reader::getLong); left > 0; left--) {
            Row row = next(in, record -> readRow(record, store, space));
            int length = Fields.count(row.fields);
            Reader.require(row.number > newest[length], "tuples are out of order");
            newest[length] = row.number;
            space.link(row);
            store.enter(row);
        }
    }

    private static Row readRow(Reader record, Store store, Space space) {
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
            Reader.require(!store.leases.containsKey(lease.number()), "a loan is listed twice");
            store.setLease(row, lease);
        }
        return row;
    }

    private static Waiter readWaiter(Reader record, Store store) {
        long ticket = record.getLong(1, LARGEST);
        long dueMillis = record.getLong(1, LARGEST);
        Request.Await request = Request.Await.read(record);
        Waiter waiter = new Waiter(ticket, dueMillis, store.space(request.space()), Caller.read(record), request);
        Reader.require(store.waiters.find(ticket) == null, "a waiter is listed twice");
        store.waiters.requireRoom(waiter.space(), waiter.caller(), request);
        return waiter;
    }

    private static <T> T next(DataInputStream in, Function<Reader, T> decoder) throws IOException {
        int length = in.readInt();
        Reader.require(length >= 0 && length <= RECORD_BYTES, "a record is too long");
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return Reader.whole(bytes, decoder);
    }
}
