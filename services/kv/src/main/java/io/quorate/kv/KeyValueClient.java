package io.quorate.kv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;

/**
 * Calls a cluster that runs {@link KeyValueStore}. Thread-safe.
 *
 * <p>Each call but a scan is atomic and linearizable. A call that passes one of the {@link Limits} throws {@link
 * IllegalArgumentException} before anything is sent; other failures are the {@link Client}'s.
 */
public final class KeyValueClient {
    private final Client client;

    /** Wraps a client, which remains the caller's to close. */
    public KeyValueClient(Client client) {
        this.client = requireNonNull(client, "client");
    }

    /** Stores a value. Key and value, with ten more bytes, must fit in {@code request.max-bytes}. */
    public void put(byte[] key, byte[] value) {
        putAll(List.of(new Entry(key, value)));
    }

    /** Stores text, as UTF-8. */
    public void put(String key, String value) {
        put(key.getBytes(UTF_8), value.getBytes(UTF_8));
    }

    /** Stores all the entries or none, in one request. Of two with the same key, the later one stays. */
    public void putAll(List<Entry> entries) {
        reply(client.invoke(new Request.Put(entries).encode())).requireEnd();
    }

    /** The key's value, if it has one. */
    public Optional<byte[]> get(byte[] key) {
        Cursor reply = reply(client.query(new Request.Get(key).encode()));
        return reply.readFlag() ? Optional.of(reply.readString()) : Optional.empty();
    }

    /** The key's value, if it has one, read as UTF-8. */
    public Optional<String> get(String key) {
        return get(key.getBytes(UTF_8)).map(value -> new String(value, UTF_8));
    }

    /** Removes a key, and says whether it was there. */
    public boolean delete(byte[] key) {
        return reply(client.invoke(new Request.Delete(key).encode())).readFlag();
    }

    /**
     * Adds to a counter, which is stored as decimal text and is 0 while its key is missing.
     *
     * @return the sum
     * @throws ServiceException if the value is not such a number or the sum overflows; nothing is changed
     */
    public long add(byte[] key, long amount) {
        return reply(client.invoke(new Request.Add(key, amount).encode())).readLong();
    }

    /**
     * Sets these fields of a {@linkplain Records record} and keeps its others.
     *
     * @return false, having changed nothing, if the key is missing
     * @throws ServiceException if the value is not a record or would grow past its limit; nothing is changed
     */
    public boolean update(byte[] key, Map<String, byte[]> fields) {
        return reply(client.invoke(new Request.Update(key, Records.encode(fields)).encode()))
                .readFlag();
    }

    /** Every entry whose key starts with the prefix; see {@link #scan(byte[], byte[], long)}. */
    public Iterable<Entry> scan(byte[] prefix) {
        return scan(prefix, prefix, Long.MAX_VALUE);
    }

    /**
     * Up to {@code limit} entries whose keys start with the prefix and are not below {@code from}, in ascending order.
     *
     * <p>Pages are fetched as the iteration reaches them. Each page is a linearizable read, and writes may fall between
     * two pages. A key that is there throughout is seen exactly once.
     */
    public Iterable<Entry> scan(byte[] prefix, byte[] from, long limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("A scan's limit cannot be negative.");
        }
        byte[] ownPrefix = prefix.clone();
        byte[] ownFrom = from.clone();
        return () -> new Pages(ownPrefix, ownFrom, limit);
    }

    /**
     * Checks, without writing, that the cluster would take a put whose key and value have this many bytes together.
     *
     * @throws RefusedException if it would not
     */
    public void requireRoom(int keyAndValueBytes) {
        // A put has one length more than a probe has.
        reply(client.query(new Request.Probe(Math.addExact(keyAndValueBytes, Integer.BYTES)).encode()))
                .requireEnd();
    }

    private static Cursor reply(byte[] bytes) {
        return new Cursor(bytes, "a reply from the key-value store");
    }

    private final class Pages implements Iterator<Entry> {
        private final byte[] prefix;
        private byte[] from;
        private long unfetched;
        private int pageBytes = Limits.PAGE_BYTES;
        private Iterator<Entry> page = Collections.emptyIterator();

        Pages(byte[] prefix, byte[] from, long limit) {
            this.prefix = prefix;
            this.from = from;
            this.unfetched = limit;
        }

        @Override
        public boolean hasNext() {
            if (!page.hasNext() && unfetched > 0) {
                Cursor reply = reply(fetch());
                boolean more = reply.readFlag();
                List<Entry> entries = reply.readEntries(Limits.ENTRIES);
                unfetched = more ? unfetched - entries.size() : 0;
                if (!entries.isEmpty()) {
                    // A key's successor is that key with a zero byte appended.
                    byte[] last = entries.get(entries.size() - 1).key();
                    from = Arrays.copyOf(last, last.length + 1);
                }
                page = entries.iterator();
            }
            return page.hasNext();
        }

        @Override
        public Entry next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            return page.next();
        }

        /** A cluster may allow smaller replies than a full page, and only its refusal says so. */
        private byte[] fetch() {
            int maxEntries = (int) Math.min(unfetched, Limits.ENTRIES);
            while (true) {
                try {
                    return client.query(new Request.Scan(prefix, from, maxEntries, pageBytes).encode());
                } catch (RefusedException | ServiceException e) {
                    if (pageBytes == 1) {
                        throw e;
                    }
                    pageBytes /= 4;
                }
            }
        }
    }
}
