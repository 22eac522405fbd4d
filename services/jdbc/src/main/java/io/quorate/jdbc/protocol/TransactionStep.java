package io.quorate.jdbc.protocol;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;

/**
 * One entry in the record of a transaction, which the driver keeps and the replicas replay at the commit.
 *
 * <p>Entries are never removed. A statement that failed, or was undone by a rollback to a savepoint, has still shown
 * the application something that it may have acted on. So it is replayed and compared like any other.
 */
public sealed interface TransactionStep {
    void write(ByteWriter out, RequestDictionary.Writer dictionary);

    /** Returns the length that the step would have as the only one in a request. */
    default int encodedBytes() {
        Encodable alone = out -> write(out, new RequestDictionary.Writer());
        return alone.encodedBytes();
    }

    static TransactionStep read(ByteReader in, RequestDictionary.Reader dictionary) throws MalformedException {
        int code = in.getByte();
        return switch (code) {
            case Ran.CODE -> new Ran(StatementCall.read(in, dictionary), ResultDigest.read(in));
            case Granted.CODE -> new Granted(in.getBytes(SqlProtocolLimits.RESERVATION_BYTES));
            case Savepoint.CODE -> new Savepoint(in.getInt());
            case RollbackTo.CODE -> new RollbackTo(in.getInt());
            default -> throw new MalformedException("step " + code + " is unknown");
        };
    }

    /** A statement that ran. Its replay must give an outcome with this {@linkplain StatementOutcome#digest digest}. */
    record Ran(StatementCall sql, ResultDigest digest) implements TransactionStep {
        static final int CODE = 1;

        @Override
        public void write(ByteWriter out, RequestDictionary.Writer dictionary) {
            sql.write(out.putByte(CODE), dictionary);
            digest.write(out);
        }
    }

    /**
     * A grant from a {@link SqlRequest.Reserve}, which the later statements may use. The commit checks that the service
     * really made it.
     */
    record Granted(byte[] grant) implements TransactionStep {
        static final int CODE = 2;

        @Override
        public void write(ByteWriter out, RequestDictionary.Writer dictionary) {
            out.putByte(CODE).putBytes(grant);
        }
    }

    /**
     * Sets a savepoint, under a number that is new in this transaction. Releasing a savepoint has no step, because only
     * the driver needs to know of it.
     */
    record Savepoint(int number) implements TransactionStep {
        static final int CODE = 3;

        @Override
        public void write(ByteWriter out, RequestDictionary.Writer dictionary) {
            out.putByte(CODE).putInt(number);
        }
    }

    /** Undoes the changes since a savepoint, which stays set. */
    record RollbackTo(int number) implements TransactionStep {
        static final int CODE = 4;

        @Override
        public void write(ByteWriter out, RequestDictionary.Writer dictionary) {
            out.putByte(CODE).putInt(number);
        }
    }
}
