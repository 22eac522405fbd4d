package io.quorate.jdbc.protocol;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.List;
import java.util.UUID;

/**
 * The service's reply to a {@link SqlRequest}. Its bytes are the format version, a code, and then the fields.
 *
 * <p>Where a reply has a {@code position}, that is the position of its command in the agreed order, or 0 if the request
 * was not ordered.
 */
public sealed interface SqlReply {
    int VERSION = 1;

    void write(ByteWriter out);

    default byte[] encode() {
        ByteWriter out = SqlEncoding.newWriter().putByte(VERSION);
        write(out);
        return out.toBytes();
    }

    static SqlReply decode(byte[] payload) {
        return SqlEncoding.decode(payload, "a reply of the SQL service", SqlReply::read);
    }

    private static SqlReply read(ByteReader in) throws MalformedException {
        SqlEncoding.requireVersion(in, VERSION);
        int code = in.getByte();
        return switch (code) {
            case Welcome.CODE -> new Welcome(in.getString(), in.getString());
            case Description.CODE ->
                new Description(
                        in.getList(SqlProtocolLimits.PARAMETERS, ResultColumn::read),
                        in.getList(SqlProtocolLimits.COLUMNS, ResultColumn::read));
            case Answer.CODE -> new Answer(in.getLong(), StatementOutcome.read(in));
            case Reserved.CODE -> new Reserved(in.getLong(), in.getBytes(SqlProtocolLimits.RESERVATION_BYTES));
            case Committed.CODE -> new Committed(in.getLong());
            case Conflict.CODE -> new Conflict(in.getLong(), in.getString());
            case NeedsReservation.CODE -> new NeedsReservation(in.getBytes(SqlProtocolLimits.RESERVATION_BYTES));
            case Fetched.CODE -> new Fetched(ResultPage.read(in));
            case Opened.CODE ->
                new Opened(in.getLong(), in.getUuid(), in.getBytes(SqlProtocolLimits.RESERVATION_BYTES));
            case Signal.CODE -> SqlEncoding.getEnum(in, Signal.values(), "Signal");
            default -> throw new MalformedException("reply " + code + " is unknown");
        };
    }

    /** Names the caller, and the dialect of SQL that the whole cluster speaks, such as {@code h2}. */
    record Welcome(String caller, String dialect) implements SqlReply {
        static final int CODE = 65;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putString(caller).putString(dialect);
        }
    }

    /** Describes a statement's parameters and its result's columns. A statement that returns a count has no columns. */
    record Description(List<ResultColumn> parameters, List<ResultColumn> columns) implements SqlReply {
        static final int CODE = 66;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putList(parameters, ResultColumn::write).putList(columns, ResultColumn::write);
        }
    }

    /** Carries a statement's outcome. */
    record Answer(long position, StatementOutcome outcome) implements SqlReply {
        static final int CODE = 67;

        @Override
        public void write(ByteWriter out) {
            outcome.write(out.putByte(CODE).putLong(position));
        }
    }

    /**
     * Carries a grant. The driver adds it to the transaction's record as a {@link TransactionStep.Granted}, and sends
     * the statement again.
     */
    record Reserved(long position, byte[] grant) implements SqlReply {
        static final int CODE = 68;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putLong(position).putBytes(grant);
        }
    }

    /** Says that the replay of every step matched the transaction's record. */
    record Committed(long position) implements SqlReply {
        static final int CODE = 69;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putLong(position);
        }
    }

    /**
     * Says that the transaction has been aborted, and the application gets SQLState 40001. Either a digest differed or
     * a grant was no longer valid, or on the master the transaction lost a deadlock or waited too long for a lock.
     *
     * @param reason a sentence for the user
     */
    record Conflict(long position, String reason) implements SqlReply {
        static final int CODE = 70;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putLong(position).putString(reason);
        }
    }

    /**
     * Says that the statement needs a time, a random seed or sequence values that the transaction has not been granted.
     * The driver passes the bytes on in a {@link SqlRequest.Reserve}.
     */
    record NeedsReservation(byte[] wish) implements SqlReply {
        static final int CODE = 71;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putBytes(wish);
        }
    }

    /** The page that was asked for. */
    record Fetched(ResultPage page) implements SqlReply {
        static final int CODE = 72;

        @Override
        public void write(ByteWriter out) {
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
    record Opened(long position, UUID token, byte[] grant) implements SqlReply {
        static final int CODE = 74;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putLong(position).putUuid(token).putBytes(grant);
        }
    }

    /** The replies that carry nothing. The order of the constants is their code on the wire. */
    enum Signal implements SqlReply {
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
        public void write(ByteWriter out) {
            out.putByte(CODE).putEnum(this);
        }
    }
}
