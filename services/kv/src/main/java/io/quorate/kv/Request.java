package io.quorate.kv;

import java.nio.ByteBuffer;
import java.util.List;

/** What a client asks of the store. On the wire: the format version, the operation's code, then its arguments. */
sealed interface Request {
    int VERSION = 1;
    int HEADER_BYTES = 2;

    byte[] encode();

    /** Checks the whole request, so that nothing is changed on behalf of one that turns out to be malformed. */
    static Request decode(byte[] payload) {
        Cursor in = new Cursor(payload, "a request for the key-value store");
        int version = in.readByte();
        if (version != VERSION) {
            throw in.malformed("its format version is " + version + ", and the store reads " + VERSION);
        }
        int code = in.readByte();
        Request request = switch (code) {
            case Put.CODE -> Put.read(in);
            case Delete.CODE -> new Delete(key(in, in.readString()));
            case Add.CODE -> new Add(key(in, in.readString()), in.readLong());
            case Update.CODE -> new Update(key(in, in.readString()), in.readString());
            case Get.CODE -> new Get(key(in, in.readString()));
            case Scan.CODE -> Scan.read(in);
            case Probe.CODE -> new Probe(in.readString().length);
            default -> throw in.malformed("operation " + code + " is unknown");
        };
        in.requireEnd();
        return request;
    }

    private static byte[] key(Cursor in, byte[] key) {
        if (!Limits.isKeyLength(key.length)) {
            throw in.malformed("a key has " + key.length + " bytes, outside 1 to " + Limits.KEY_BYTES);
        }
        return key;
    }

    private static ByteBuffer start(int code, long argumentBytes) {
        if (argumentBytes > Limits.VALUE_BYTES) {
            throw new IllegalArgumentException("A request may hold at most " + Limits.VALUE_BYTES + " bytes.");
        }
        return ByteBuffer.allocate(HEADER_BYTES + (int) argumentBytes)
                .put((byte) VERSION)
                .put((byte) code);
    }

    private static ByteBuffer startWithKey(int code, byte[] key, long furtherBytes) {
        return Cursor.write(start(code, Integer.BYTES + furtherBytes + key.length), Limits.requireKey(key));
    }

    /** Stores every entry, in order. The reply is empty. */
    record Put(List<Entry> entries) implements Request {
        static final int CODE = 1;

        static Put read(Cursor in) {
            List<Entry> entries = in.readEntries(Limits.ENTRIES);
            for (Entry entry : entries) {
                key(in, entry.key());
                if (entry.value().length > Limits.VALUE_BYTES) {
                    throw in.malformed("a value has more than " + Limits.VALUE_BYTES + " bytes");
                }
            }
            return new Put(entries);
        }

        @Override
        public byte[] encode() {
            if (entries.size() > Limits.ENTRIES) {
                throw new IllegalArgumentException("One write may hold at most " + Limits.ENTRIES + " entries.");
            }
            long bytes = 0;
            for (Entry entry : entries) {
                bytes += Cursor.sizeOf(Limits.requireKey(entry.key()), entry.value());
            }
            return Cursor.write(start(CODE, bytes), entries).array();
        }
    }

    /** The reply is a flag: whether the key was there. */
    record Delete(byte[] key) implements Request {
        static final int CODE = 2;

        @Override
        public byte[] encode() {
            return startWithKey(CODE, key, 0).array();
        }
    }

    /** The reply is the sum, in eight bytes. */
    record Add(byte[] key, long amount) implements Request {
        static final int CODE = 3;

        @Override
        public byte[] encode() {
            return startWithKey(CODE, key, Long.BYTES).putLong(amount).array();
        }
    }

    /** Merges one record into another. The reply is a flag: whether the key was there. */
    record Update(byte[] key, byte[] fields) implements Request {
        static final int CODE = 4;

        @Override
        public byte[] encode() {
            return Cursor.write(startWithKey(CODE, key, (long) Integer.BYTES + fields.length), fields)
                    .array();
        }
    }

    /** The reply is a flag, followed by the value as a string if the flag is set. */
    record Get(byte[] key) implements Request {
        static final int CODE = 5;

        @Override
        public byte[] encode() {
            return startWithKey(CODE, key, 0).array();
        }
    }

    /** The reply is a flag, whether more entries match, followed by one page of entries. */
    record Scan(byte[] prefix, byte[] from, int maxEntries, int maxBytes) implements Request {
        static final int CODE = 6;

        static Scan read(Cursor in) {
            Scan scan = new Scan(in.readString(), in.readString(), in.readInt(), in.readInt());
            if (scan.maxEntries < 1 || scan.maxBytes < 1) {
                throw in.malformed("a page's limits must be positive");
            }
            return scan;
        }

        @Override
        public byte[] encode() {
            ByteBuffer out = start(CODE, Cursor.sizeOf(prefix, from) + 2 * Integer.BYTES);
            return Cursor.write(Cursor.write(out, prefix), from)
                    .putInt(maxEntries)
                    .putInt(maxBytes)
                    .array();
        }
    }

    /** Does nothing, at a chosen size, to learn whether the cluster takes a request that large. The reply is empty. */
    record Probe(int paddingBytes) implements Request {
        static final int CODE = 7;

        @Override
        public byte[] encode() {
            return start(CODE, (long) Integer.BYTES + paddingBytes)
                    .putInt(paddingBytes)
                    .array();
        }
    }
}
