package io.quorate.kv.state;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.codec.ByteWriter;
import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvOperation;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.KvRowFormat;
import io.quorate.kv.wire.RecordValueFormat;
import io.quorate.kv.wire.ScanPage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs one operation or transaction against the table, and builds its reply. It limits how many stored bytes one
 * request may read, so that no request can stall the replica. If it throws, the caller must roll the table back.
 */
final class KvOperationRunner {
    private static final int COUNTER_CHARS = Long.toString(Long.MIN_VALUE).length();

    /** Counting this many keys is charged like reading one byte. */
    private static final int KEYS_COUNTED_FOR_A_BYTE = 16;

    /** An upper bound on what a reply adds to one entry's key and value. */
    private static final int ENTRY_HEADER_BYTES = 128;

    private final RevisionedTable table;
    private final LeaseTable leases;
    private final String caller;
    private final int maxResultBytes;
    private final ByteWriter out;
    private long spentBytes;

    private KvOperationRunner(
            RevisionedTable table, LeaseTable leases, String caller, int maxResultBytes, int expectedBytes) {
        this.table = table;
        this.leases = leases;
        this.caller = caller;
        this.maxResultBytes = maxResultBytes;
        this.out = KvEncoding.newWriter(expectedBytes).putByte(KvRequest.DONE);
    }

    static byte[] of(KvOperation op, RevisionedTable table, LeaseTable leases, String caller, int maxResultBytes) {
        KvOperationRunner runner = new KvOperationRunner(table, leases, caller, maxResultBytes, 1 + Long.BYTES);
        runner.run(op);
        return runner.out.toBytes();
    }

    static byte[] of(
            KvRequest.Transact transact, RevisionedTable table, LeaseTable leases, String caller, int maxResultBytes) {
        KvOperationRunner runner = new KvOperationRunner(table, leases, caller, maxResultBytes, 64);
        boolean held = transact.checks().stream().allMatch(check -> check.holdsFor(table.get(check.key())));
        runner.out.putBoolean(held);
        (held ? transact.then() : transact.otherwise()).forEach(runner::run);
        return runner.out.putLong(table.revision()).toBytes();
    }

    private void run(KvOperation op) {
        if (op instanceof KvOperation.Put put) {
            requireLease(put);
            table.put(put.key(), put.value(), put.lease());
            out.putLong(table.revision());
        } else if (op instanceof KvOperation.Get get) {
            byte[] row = read(get.key());
            if (row != null) {
                int offset = get.wholeRow() ? 0 : KvRowFormat.valueOffset(row);
                out.putBytes(row, offset, row.length - offset);
            }
        } else if (op instanceof KvOperation.Update update) {
            update(update);
        } else if (op instanceof KvOperation.Delete delete) {
            out.putBoolean(table.delete(delete.key()));
        } else if (op instanceof KvOperation.Add add) {
            add(add);
        } else if (op instanceof KvOperation.Select select) {
            ScanPage.writeRows(select(select), out);
        } else if (op instanceof KvOperation.Count count) {
            long keys = table.count(count.span());
            spend(keys / KEYS_COUNTED_FOR_A_BYTE);
            out.putLong(keys);
        } else {
            deleteAll(((KvOperation.DeleteAll) op).span());
        }
    }

    /** Returns the key's row, and writes to the reply whether there is one. */
    private byte @Nullable [] read(byte[] key) {
        byte[] row = table.get(key);
        spend(row == null ? 0 : row.length);
        out.putBoolean(row != null);
        return row;
    }

    /**
     * Merges fields into a record. Repeated updates can grow a record beyond the size of any request, so this refuses
     * to grow one that could then not be read back.
     */
    private void update(KvOperation.Update update) {
        byte[] row = read(update.key());
        if (row == null) {
            return;
        }
        byte[] before = KvRowFormat.value(row);
        byte[] after = RecordValueFormat.merge(before, update.fields());
        if (after.length > before.length && update.key().length + after.length + ENTRY_HEADER_BYTES > maxResultBytes) {
            throw new ServiceException(
                    "The record would be too large to read: request.max-bytes and the replicas' heap allow "
                            + maxResultBytes + " bytes.");
        }
        table.put(update.key(), after, KvRowFormat.lease(row));
    }

    private void requireLease(KvOperation.Put put) {
        if (put.lease() == KvRowFormat.NO_LEASE) {
            return;
        }
        LeaseTable.StoredLease lease = leases.owned(put.lease(), caller);
        if (lease == null) {
            throw new RefusedException("Lease " + put.lease() + " has ended, or was never granted.");
        }
        if (!leases.hasRoom(put.lease(), put.key())) {
            throw new RefusedException("A lease may have at most " + KvLimits.LEASE_KEYS + " keys.");
        }
    }

    private void add(KvOperation.Add add) {
        byte[] row = table.get(add.key());
        long sum;
        try {
            sum = Math.addExact(row == null ? 0 : counter(row), add.amount());
        } catch (ArithmeticException e) {
            throw new ServiceException("The sum would not fit in 64 bits, so the counter is unchanged.");
        }
        table.put(
                add.key(),
                Long.toString(sum).getBytes(US_ASCII),
                row == null ? KvRowFormat.NO_LEASE : KvRowFormat.lease(row));
        out.putLong(sum);
    }

    private static long counter(byte[] row) {
        int length = row.length - KvRowFormat.valueOffset(row);
        try {
            // ASCII alone: which other characters count as digits depends on the Java version.
            return Long.parseLong(
                    length <= COUNTER_CHARS ? new String(row, row.length - length, length, US_ASCII) : "");
        } catch (NumberFormatException e) {
            throw new ServiceException("The key's value is not a whole decimal number of 64 bits, so it is unchanged.");
        }
    }

    private List<byte[]> select(KvOperation.Select select) {
        List<byte[]> rows = new ArrayList<>();
        SortedRowIterator iterator = table.walk(select.span(), select.descending());
        for (byte[] row = iterator.next(); row != null && rows.size() < select.limit(); row = iterator.next()) {
            spend(Integer.BYTES + row.length);
            rows.add(row);
        }
        return rows;
    }

    /** Runs one bounded step of a range delete. The reply tells the client where to go on. */
    static byte[] clear(RevisionedTable table, KeySpan span) {
        int count = 0;
        byte[] last = null;
        for (long bytes = 0; count < KvLimits.STEP_KEYS && bytes < KvLimits.STEP_BYTES; count++) {
            byte[] row = table.walk(span, false).next();
            if (row == null) {
                return new ScanPage(count, List.of(), null).encode();
            }
            last = KvRowFormat.key(row);
            table.delete(last);
            bytes += last.length;
        }
        return new ScanPage(count, List.of(), last).encode();
    }

    private void deleteAll(KeySpan span) {
        table.requireFewChanges(table.count(span));
        long count = 0;
        for (byte[] row; (row = table.walk(span, false).next()) != null; count++) {
            spend(KvRowFormat.keyLength(row));
            table.delete(KvRowFormat.key(row));
        }
        out.putLong(count);
    }

    /** Charges bytes to this request. The first charge always succeeds, so that even the largest entry can be read. */
    private void spend(long bytes) {
        if (spentBytes > 0 && bytes > 0 && spentBytes + bytes > KvLimits.TRANSACTION_BYTES) {
            throw new RefusedException(
                    "A transaction may read at most " + KvLimits.TRANSACTION_BYTES + " stored bytes.");
        }
        spentBytes += bytes;
    }
}
