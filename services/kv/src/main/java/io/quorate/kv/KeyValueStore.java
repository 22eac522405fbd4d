package io.quorate.kv;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.ServiceException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The replicas' side of the store: byte strings in memory, sorted by their keys' unsigned bytes. */
public final class KeyValueStore implements Service {
    private static final byte[] NOTHING = {};
    private static final int COUNTER_CHARS = Long.toString(Long.MIN_VALUE).length();

    private final NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);

    /** Makes an empty store. */
    public KeyValueStore() {}

    @Override
    public byte[] execute(Command command) {
        Request request = Request.decode(command.payload());
        if (request instanceof Request.Put put) {
            put.entries().forEach(entry -> entries.put(entry.key(), entry.value()));
            return NOTHING;
        }
        if (request instanceof Request.Update update) {
            return flag(
                    entries.computeIfPresent(update.key(), (key, old) -> Records.merge(old, update.fields())) != null);
        }
        if (request instanceof Request.Add add) {
            return add(add);
        }
        if (request instanceof Request.Delete delete) {
            return flag(entries.remove(delete.key()) != null);
        }
        return read(request);
    }

    @Override
    public byte[] query(Query query) {
        return read(Request.decode(query.payload()));
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        Snapshot.write(entries, out);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        // The heap need not hold two states at once.
        entries.clear();
        Snapshot.read(in, entries);
    }

    @Override
    public boolean executesEarly() {
        return true;
    }

    private byte[] read(Request request) {
        if (request instanceof Request.Get get) {
            byte[] value = entries.get(get.key());
            return value == null
                    ? flag(false)
                    : Cursor.write(startReply(true, Integer.BYTES + value.length), value)
                            .array();
        }
        if (request instanceof Request.Scan scan) {
            return scan(scan);
        }
        if (request instanceof Request.Probe) {
            return NOTHING;
        }
        throw new ServiceException("A query cannot change the store; send this request as a command.");
    }

    private byte[] add(Request.Add add) {
        byte[] old = entries.get(add.key());
        long sum;
        try {
            sum = Math.addExact(old == null ? 0 : counter(old), add.amount());
        } catch (ArithmeticException e) {
            throw new ServiceException("The sum would not fit in 64 bits, so the counter is unchanged.");
        }
        entries.put(add.key(), Long.toString(sum).getBytes(US_ASCII));
        return ByteBuffer.allocate(Long.BYTES).putLong(sum).array();
    }

    private static long counter(byte[] value) {
        try {
            // ASCII alone: which other characters count as digits depends on the Java version.
            return Long.parseLong(value.length <= COUNTER_CHARS ? new String(value, US_ASCII) : "");
        } catch (NumberFormatException e) {
            throw new ServiceException("The key's value is not a whole decimal number of 64 bits, so it is unchanged.");
        }
    }

    private byte[] scan(Request.Scan scan) {
        byte[] prefix = scan.prefix();
        byte[] first = Arrays.compareUnsigned(scan.from(), prefix) > 0 ? scan.from() : prefix;
        int maxEntries = Math.min(scan.maxEntries(), Limits.ENTRIES);
        int maxBytes = Math.min(scan.maxBytes(), Limits.PAGE_BYTES);
        List<Entry> page = new ArrayList<>();
        long bytes = 0;
        boolean more = false;
        for (Map.Entry<byte[], byte[]> entry : entries.tailMap(first, true).entrySet()) {
            byte[] key = entry.getKey();
            if (key.length < prefix.length || !Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length)) {
                break;
            }
            long grown = bytes + Cursor.sizeOf(key, entry.getValue());
            // The first entry always goes, or a large value would stop a scan for good.
            if (page.size() == maxEntries || (grown >= maxBytes && !page.isEmpty())) {
                more = true;
                break;
            }
            page.add(new Entry(key, entry.getValue()));
            bytes = grown;
        }
        return Cursor.write(startReply(more, Math.toIntExact(bytes)), page).array();
    }

    private static byte[] flag(boolean set) {
        return startReply(set, 0).array();
    }

    private static ByteBuffer startReply(boolean flag, int furtherBytes) {
        return ByteBuffer.allocate(1 + furtherBytes).put((byte) (flag ? 1 : 0));
    }
}
