package io.quorate.jdbc.protocol;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;
import java.util.UUID;

/** What the service answers to a {@link Request}. On the wire: the format version, a code, then the fields. */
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

    /** A statement's parameters, and the columns of its result, of which there are none if it gives a count. */
    record Description(List<Column> parameters, List<Column> columns) implements Reply {
        static final int CODE = 66;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putList(parameters, Column::write).putList(columns, Column::write);
        }
    }

    /** A statement's outcome. Here and below, the position is the command's if it was ordered, and otherwise 0. */
    record Answer(long position, Outcome outcome) implements Reply {
        static final int CODE = 67;

        @Override
        public void write(Sink out) {
            outcome.write(out.putByte(CODE).putLong(position));
        }
    }

    /** The driver adds the grant to the record, as a {@link TransactionStep.Granted}, and sends the statement again. */
    record Reserved(long position, byte[] grant) implements Reply {
        static final int CODE = 68;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putLong(position).putBytes(grant);
        }
    }

    /** Every step matched. */
    record Committed(long position) implements Reply {
        static final int CODE = 69;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putLong(position);
        }
    }

    /**
     * The transaction is over, and the application gets 40001: a digest differs, a grant is no longer good, or, on a
     * master, it lost a deadlock or waited too long for a lock.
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

    /** The statement needs a time, a seed or values of counters that the transaction's grants do not hold. */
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
     * A snapshot has been ordered.
     *
     * @param token follows from all that was ordered before. A replica may have run this command early, in a batch that was
     *     never decided, and its snapshot then has another token.
     * @param grant the command's time and seed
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
         * This replica does not have the page or the snapshot, or does not have the speculation at that step, as when it gave way to
         * ordered execution. The driver starts a new speculation with the whole record, on the same master.
         */
        LOST,
        /** This replica cannot be master now: it lags, or is full. The driver tries again shortly, then another. */
        BEHIND,

        /** The query would hold up ordered execution, or needs an agreed time. */
        NEEDS_SNAPSHOT;

        static final int CODE = 73;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putEnum(this);
        }
    }
}
