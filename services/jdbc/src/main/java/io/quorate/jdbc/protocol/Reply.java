package io.quorate.jdbc.protocol;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;
import java.util.UUID;

/**
 * The service's reply to a {@link Request}. Its bytes are the format version, a code, and then the fields.
 *
 * <p>Where a reply has a {@code position}, that is the position of its command in the agreed order, or 0 if the request
 * was not ordered.
 */
public sealed interface Reply {
    int VERSION = 1;

    void write(Sink out);

    default byte[] encode() {
        Sink out = SqlEncoding.newWriter().putByte(VERSION);
        write(out);
        return out.toBytes();
    }

    static Reply decode(byte[] payload) {
        return SqlEncoding.decode(payload, "a reply of the SQL service", Reply::read);
    }

    private static Reply read(Source in) throws MalformedException {
        SqlEncoding.requireVersion(in, VERSION);
        int code = in.getByte();
        return switch (code) {
            case Welcome.CODE -> new Welcome(in.getString(), in.getString());
            case Description.CODE ->
                new Description(in.getList(Limits.PARAMETERS, Column::read), in.getList(Limits.COLUMNS, Column::read));
            case Answer.CODE -> new Answer(in.getLong(), Outcome.read(in));
            case Reserved.CODE -> new Reserved(in.getLong(), in.getBytes(Limits.RESERVATION_BYTES));
            case Committed.CODE -> new Committed(in.getLong());
            case Conflict.CODE -> new Conflict(in.getLong(), in.getString());
            case Needs.CODE -> new Needs(in.getBytes(Limits.RESERVATION_BYTES));
            case Fetched.CODE -> new Fetched(Page.read(in));
            case Opened.CODE -> new Opened(in.getLong(), in.getUuid(), in.getBytes(Limits.RESERVATION_BYTES));
            case Signal.CODE -> SqlEncoding.getEnum(in, Signal.values(), "Signal");
            default -> throw new MalformedException("reply " + code + " is unknown");
        };
    }

    /** Names the caller, and the dialect of SQL that the whole cluster speaks, such as {@code h2}. */
    record Welcome(String caller, String dialect) implements Reply {
        static final int CODE = 65;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putString(caller).putString(dialect);
        }
    }

    /** Describes a statement's parameters and its result's columns. A statement that returns a count has no columns. */
    record Description(List<Column> parameters, List<Column> columns) implements Reply {
        static final int CODE = 66;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putList(parameters, Column::write).putList(columns, Column::write);
        }
    }

    /** Carries a statement's outcome. */
    record Answer(long position, Outcome outcome) implements Reply {
        static final int CODE = 67;

        @Override
        public void write(Sink out) {
            outcome.write(out.putByte(CODE).putLong(position));
        }
    }

    /**
     * Carries a grant. The driver adds it to the transaction's record as a {@link TransactionStep.Granted}, and sends
     * the statement again.
     */
    record Reserved(long position, byte[] grant) implements Reply {
        static final int CODE = 68;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putLong(position).putBytes(grant);
        }
    }

    /** Says that the replay of every step matched the transaction's record. */
    record Committed(long position) implements Reply {
        static final int CODE = 69;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putLong(position);
        }
    }

    /**
     * Says that the transaction has been aborted, and the application gets SQLState 40001. Either a digest differed or
     * a grant was no longer valid, or on the master the transaction lost a deadlock or waited too long for a lock.
     *
     * @param reason a sentence for the user
     */
    record Conflict(long position, String reason) implements Reply {
        static final int CODE = 70;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putLong(position).putString(reason);
        }
    }

    /**
     * Says that the statement needs a time, a random seed or sequence values that the transaction has not been granted.
     * The driver passes the bytes on in a {@link Request.Reserve}.
     */
    record Needs(byte[] wish) implements Reply {
        static final int CODE = 71;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putBytes(wish);
        }
    }

    /** The page that was asked for. */
    record Fetched(Page page) implements Reply {
        static final int CODE = 72;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putBytes(page.bytes());
        }
    }

    /**
     * Says at which position a snapshot was opened.
     *
     * @param token is derived from everything that was ordered before. A replica may have run this command early,
     *     in a batch that was never decided. Its snapshot then has a different token, and is not mistaken for this one.
     * @param grant the command's time and random seed
     */
    record Opened(long position, UUID token, byte[] grant) implements Reply {
        static final int CODE = 74;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putLong(position).putUuid(token).putBytes(grant);
        }
    }

    /** The replies that carry nothing. The order of the constants is their code on the wire. */
    enum Signal implements Reply {
        /** The statement cannot be answered as a query. */
        NEEDS_ORDER,
        /**
         * This replica does not have the page or the snapshot, or does not have the speculation at that step, for
         * example because it was dropped to let an ordered command run. The driver then starts a new speculation on the
         * same master, with the whole record.
         */
        LOST,
        /**
         * This replica cannot be a master now, because it lags or is full. The driver tries again shortly, and then
         * tries another.
         */
        BEHIND,

        /** The query must run on a snapshot, because it would hold up ordered execution or needs an agreed time. */
        NEEDS_SNAPSHOT;

        static final int CODE = 73;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putEnum(this);
        }
    }
}
