package io.quorate.kv.state;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.codec.Sink;
import io.quorate.kv.wire.Fields;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.Limits;
import io.quorate.kv.wire.Op;
import io.quorate.kv.wire.Page;
import io.quorate.kv.wire.Request;
import io.quorate.kv.wire.Rows;
import io.quorate.kv.wire.Span;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs one operation or transaction against the table, and builds its reply. It limits how many stored bytes one
 * request may read, so that no request can stall the replica. If it throws, the caller must roll the table back.
 */
final class Evaluation {
    private static final int COUNTER_CHARS = Long.toString(Long.MIN_VALUE).length();

    /** Counting this many keys is charged like reading one byte. */
    private static final int KEYS_COUNTED_FOR_A_BYTE = 16;

    /** An upper bound on what a reply adds to one entry's key and value. */
    private static final int ENTRY_HEADER_BYTES = 128;

    private final Table table;
    private final Leases leases;
    private final String caller;
    private final int maxResultBytes;
    private final Sink out;
    private long spentBytes;

    private Evaluation(Table table, Leases leases, String caller, int maxResultBytes, int expectedBytes) {
        this.table = table;
        this.leases = leases;
        this.caller = caller;
        this.maxResultBytes = maxResultBytes;
        this.out = KvEncoding.newWriter(expectedBytes).putByte(Request.DONE);
    }

    static byte[] of(Op op, Table table, Leases leases, String caller, int maxResultBytes) {
        Evaluation evaluation = new Evaluation(table, leases, caller, maxResultBytes, 1 + Long.BYTES);
        evaluation.run(op);
        return evaluation.out.toBytes();
    }

    static byte[] of(Request.Transact transact, Table table, Leases leases, String caller, int maxResultBytes) {
        Evaluation evaluation = new Evaluation(table, leases, caller, maxResultBytes, 64);
        boolean held = transact.checks().stream().allMatch(check -> check.holdsFor(table.get(check.key())));
        evaluation.out.putBoolean(held);
        (held ? transact.then() : transact.otherwise()).forEach(evaluation::run);
        return evaluation.out.putLong(table.revision()).toBytes();
    }

    private void run(Op op) {
        if (op instanceof Op.Put put) {
            requireLease(put);
            table.put(put.key(), put.value(), put.lease());
            out.putLong(table.revision());
        } else if (op instanceof Op.Get get) {
            byte[] row = read(get.key());
            if (row != null) {
                int offset = get.wholeRow() ? 0 : Rows.valueOffset(row);
                out.putBytes(row, offset, row.length - offset);
            }
        } else if (op instanceof Op.Update update) {
            update(update);
        } else if (op instanceof Op.Delete delete) {
            out.putBoolean(table.delete(delete.key()));
        } else if (op instanceof Op.Add add) {
            add(add);
        } else if (op instanceof Op.Select select) {
            Page.writeRows(select(select), out);
        } else if (op instanceof Op.Count count) {
            long keys = table.count(count.span());
            spend(keys / KEYS_COUNTED_FOR_A_BYTE);
            out.putLong(keys);
        } else {
            deleteAll(((Op.DeleteAll) op).span());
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
    private void update(Op.Update update) {
        byte[] row = read(update.key());
        if (row == null) {
            return;
        }
        byte[] before = Rows.value(row);
        byte[] after = Fields.merge(before, update.fields());
        if (after.length > before.length && update.key().length + after.length + ENTRY_HEADER_BYTES > maxResultBytes) {
            throw new ServiceException(
                    "The record would be too large to read: request.max-bytes and the replicas' heap allow "
                            + maxResultBytes + " bytes.");
        }
        table.put(update.key(), after, Rows.lease(row));
    }

    private void requireLease(Op.Put put) {
        if (put.lease() == Rows.NO_LEASE) {
            return;
        }
        Leases.Lease lease = leases.owned(put.lease(), caller);
        if (lease == null) {
            throw new RefusedException("Lease " + put.lease() + " has ended, or was never granted.");
        }
        if (!leases.hasRoom(put.lease(), put.key())) {
            throw new RefusedException("A lease may have at most " + Limits.LEASE_KEYS + " keys.");
        }
    }

    private void add(Op.Add add) {
        byte[] row = table.get(add.key());
        long sum;
        try {
            sum = Math.addExact(row == null ? 0 : counter(row), add.amount());
        } catch (ArithmeticException e) {
            throw new ServiceException("The sum would not fit in 64 bits, so the counter is unchanged.");
        }
        table.put(add.key(), Long.toString(sum).getBytes(US_ASCII), row == null ? Rows.NO_LEASE : Rows.lease(row));
        out.putLong(sum);
    }

    private static long counter(byte[] row) {
        int length = row.length - Rows.valueOffset(row);
        try {
            // ASCII alone: which other characters count as digits depends on the Java version.
            return Long.parseLong(
                    length <= COUNTER_CHARS ? new String(row, row.length - length, length, US_ASCII) : "");
        } catch (NumberFormatException e) {
            throw new ServiceException("The key's value is not a whole decimal number of 64 bits, so it is unchanged.");
        }
    }

    private List<byte[]> select(Op.Select select) {
        List<byte[]> rows = new ArrayList<>();
        Walk walk = table.walk(select.span(), select.descending());
        for (byte[] row = walk.next(); row != null && rows.size() < select.limit(); row = walk.next()) {
            spend(Integer.BYTES + row.length);
            rows.add(row);
        }
        return rows;
    }

    /** Runs one bounded step of a range delete. The reply tells the client where to go on. */
    static byte[] clear(Table table, Span span) {
        int count = 0;
        byte[] last = null;
        for (long bytes = 0; count < Limits.STEP_KEYS && bytes < Limits.STEP_BYTES; count++) {
            byte[] row = table.walk(span, false).next();
            if (row == null) {
                return new Page(count, List.of(), null).encode();
            }
            last = Rows.key(row);
            table.delete(last);
            bytes += last.length;
        }
        return new Page(count, List.of(), last).encode();
    }

    private void deleteAll(Span span) {
        table.requireFewChanges(table.count(span));
        long count = 0;
        for (byte[] row; (row = table.walk(span, false).next()) != null; count++) {
            spend(Rows.keyLength(row));
            table.delete(Rows.key(row));
        }
        out.putLong(count);
    }

    /** Charges bytes to this request. The first charge always succeeds, so that even the largest entry can be read. */
    private void spend(long bytes) {
        if (spentBytes > 0 && bytes > 0 && spentBytes + bytes > Limits.TRANSACTION_BYTES) {
            throw new RefusedException("A transaction may read at most " + Limits.TRANSACTION_BYTES + " stored bytes.");
        }
        spentBytes += bytes;
    }
}
