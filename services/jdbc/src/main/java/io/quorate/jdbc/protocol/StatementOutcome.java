package io.quorate.jdbc.protocol;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What running a statement produced: rows, update counts or a failure.
 *
 * <p>The application can see all of it, so its digest covers all of it, and a master that lies about any part is caught
 * at the commit. Every byte must therefore be the same on every replica, both in speculation and in replay, or honest
 * transactions would fail.
 */
public sealed interface StatementOutcome {
    void write(ByteWriter out);

    default ResultDigest digest() {
        ByteWriter out = SqlEncoding.newWriter();
        write(out);
        return ResultDigest.of(out.toBytes());
    }

    static StatementOutcome read(ByteReader in) throws MalformedException {
        int code = in.getByte();
        return switch (code) {
            case Rows.CODE -> Rows.read(in);
            case Counts.CODE -> Counts.read(in);
            case Failure.CODE -> Failure.read(in);
            default -> throw new MalformedException("outcome " + code + " is unknown");
        };
    }

    /**
     * A query's result, built by a {@link ResultPager}. It holds the first page and the digests of the others. The driver can
     * therefore fetch a later page from any one replica and detect a false one.
     */
    record Rows(List<ResultColumn> columns, ResultPage first, List<ResultDigest> later) implements StatementOutcome {
        static final int CODE = 1;

        /** No columns and no rows. */
        public static final Rows NONE = new Rows(List.of(), new ResultPage(new byte[0]), List.of());

        static Rows read(ByteReader in) throws MalformedException {
            return new Rows(
                    in.getList(SqlProtocolLimits.COLUMNS, ResultColumn::read),
                    ResultPage.read(in),
                    in.getList(SqlProtocolLimits.PAGES, ResultDigest::read));
        }

        @Override
        public void write(ByteWriter out) {
            writeContent(out.putByte(CODE));
        }

        void writeContent(ByteWriter out) {
            out.putList(columns, ResultColumn::write).putBytes(first.bytes()).putList(later, ResultDigest::write);
        }
    }

    /**
     * The outcome of a statement that returns no result.
     *
     * @param counts the rows that each parameter set changed; 0 for a definition
     * @param keys the generated keys of all sets, or {@link Rows#NONE}
     * @param failure why the set after the counted ones failed. If the first fails, the outcome is the bare failure
     */
    record Counts(List<Long> counts, Rows keys, @Nullable Failure failure) implements StatementOutcome {
        static final int CODE = 2;

        static Counts read(ByteReader in) throws MalformedException {
            List<Long> counts = in.getList(SqlProtocolLimits.BATCH_SETS, ByteReader::getLong);
            return new Counts(counts, Rows.read(in), in.getBoolean() ? Failure.read(in) : null);
        }

        @Override
        public void write(ByteWriter out) {
            keys.writeContent(out.putByte(CODE).putList(counts, (count, to) -> to.putLong(count)));
            out.putBoolean(failure != null);
            if (failure != null) {
                failure.writeContent(out);
            }
        }
    }

    /**
     * Says that the statement failed and changed nothing. Its transaction goes on.
     *
     * <p>The driver picks the exception's class from the SQLState: 0A means unsupported, 22 a bad value, 23 a violated
     * constraint, 42 a syntax error or unknown name, 42501 a missing right, and 54 a limit. Only the driver itself
     * produces the classes 08 and 40.
     */
    record Failure(String state, String message) implements StatementOutcome {
        static final int CODE = 3;

        static Failure read(ByteReader in) throws MalformedException {
            Failure failure = new Failure(in.getString(), in.getString());
            if (failure.state.length() != 5) {
                throw new MalformedException("an SQLState does not have five characters");
            }
            return failure;
        }

        @Override
        public void write(ByteWriter out) {
            writeContent(out.putByte(CODE));
        }

        void writeContent(ByteWriter out) {
            out.putString(state).putString(message);
        }
    }
}
