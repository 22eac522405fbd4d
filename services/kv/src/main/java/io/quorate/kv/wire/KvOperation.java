package io.quorate.kv.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;

/**
 * One read or write, which can be sent as a request by itself or as part of a transaction. The comment on each kind
 * says what its result is.
 */
public sealed interface KvOperation extends KvRequest {
    /** Reads the arguments of the operation whose code has just been read. */
    static KvOperation read(int code, ByteReader in) throws MalformedException {
        return switch (code) {
            case Put.CODE ->
                new Put(in.getBytes(), in.getBytes(), in.getBoolean() ? Put.lease(in) : KvRowFormat.NO_LEASE);
            case Delete.CODE -> new Delete(in.getBytes());
            case Add.CODE -> new Add(in.getBytes(), in.getLong());
            case Update.CODE -> new Update(in.getBytes(), in.getBytes());
            case DeleteAll.CODE -> new DeleteAll(KeySpan.read(in));
            case Get.CODE -> new Get(in.getBytes(), in.getBoolean());
            case Select.CODE -> new Select(KeySpan.read(in), in.getBoolean(), in.getInt());
            case Count.CODE -> new Count(KeySpan.read(in));
            default -> throw new MalformedException("operation " + code + " is unknown");
        };
    }

    /** An operation on one key. */
    sealed interface Keyed extends KvOperation {
        byte[] key();
    }

    /** An operation on a range of keys. */
    sealed interface Ranged extends KvOperation {
        KeySpan span();
    }

    /** Stores a value, with a lease unless that is 0. The result is the new revision. */
    record Put(byte[] key, byte[] value, long lease) implements Keyed {
        static final int CODE = 1;

        public Put {
            KvLimits.requireKey(key);
            KvLimits.requireWithin("A lease's id", lease, 0, Long.MAX_VALUE);
        }

        private static long lease(ByteReader in) throws MalformedException {
            long lease = in.getLong();
            KvLimits.requireWithin("A lease's id", lease, 1, Long.MAX_VALUE);
            return lease;
        }

        @Override
        public int expectedBytes() {
            return 11 + key.length + Math.min(value.length, KvLimits.REQUEST_BYTES);
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putBytes(key).putBytes(value).putBoolean(lease != KvRowFormat.NO_LEASE);
            if (lease != KvRowFormat.NO_LEASE) {
                out.putLong(lease);
            }
        }
    }

    /** Deletes a key. The result says whether the key was there. */
    record Delete(byte[] key) implements Keyed {
        static final int CODE = 2;

        public Delete {
            KvLimits.requireKey(key);
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putBytes(key);
        }
    }

    /** Adds to a counter that is stored as decimal text. The result is the sum. */
    record Add(byte[] key, long amount) implements Keyed {
        static final int CODE = 3;

        public Add {
            KvLimits.requireKey(key);
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putBytes(key).putLong(amount);
        }
    }

    /** Merges fields into a stored record. The result says whether the key was there. */
    record Update(byte[] key, byte[] fields) implements Keyed {
        static final int CODE = 4;

        public Update {
            KvLimits.requireKey(key);
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putBytes(key).putBytes(fields);
        }
    }

    /** Deletes a range atomically. The result is the number of keys deleted. */
    record DeleteAll(KeySpan span) implements Ranged {
        static final int CODE = 5;

        @Override
        public void write(ByteWriter out) {
            span.write(out.putByte(CODE));
        }
    }

    /** Reads a key. The result says whether it is there and, if so, holds either its whole row or only its value. */
    record Get(byte[] key, boolean wholeRow) implements Keyed {
        static final int CODE = 6;

        public Get {
            KvLimits.requireKey(key);
        }

        @Override
        public boolean isRead() {
            return true;
        }

        @Override
        public int expectedBytes() {
            return 7 + key.length;
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putBytes(key).putBoolean(wholeRow);
        }
    }

    /** Reads the first keys of a range atomically. The result is a list of rows. */
    record Select(KeySpan span, boolean descending, int limit) implements Ranged {
        static final int CODE = 7;

        public Select {
            KvLimits.requireWithin("The limit of an atomic scan", limit, 0, KvLimits.ENTRIES);
        }

        @Override
        public boolean isRead() {
            return true;
        }

        @Override
        public void write(ByteWriter out) {
            span.write(out.putByte(CODE)).putBoolean(descending).putInt(limit);
        }
    }

    /** Counts the keys in a range. The result is their number. */
    record Count(KeySpan span) implements Ranged {
        static final int CODE = 8;

        @Override
        public boolean isRead() {
            return true;
        }

        @Override
        public void write(ByteWriter out) {
            span.write(out.putByte(CODE));
        }
    }
}
