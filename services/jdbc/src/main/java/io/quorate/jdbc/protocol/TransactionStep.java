package io.quorate.jdbc.protocol;

/**
 * One entry in the record of a transaction. The record only grows: what was read before a rollback to a savepoint has
 * still shaped the application's choices, so it is replayed and compared too. So is a statement that failed.
 */
public sealed interface TransactionStep {
    void write(Encoder out);

    static TransactionStep read(Decoder in) {
        int code = in.readByte();
        return switch (code) {
            case Ran.CODE -> new Ran(Sql.read(in), Digest.read(in));
            case Granted.CODE -> new Granted(in.readBytes(Limits.RESERVATION_BYTES));
            case Savepoint.CODE -> new Savepoint(in.readInt());
            case RollbackTo.CODE -> new RollbackTo(in.readInt());
            default -> throw in.malformed("step " + code + " is unknown");
        };
    }

    /** Runs the statement, whose {@link Outcome#digest} must be this one. */
    record Ran(Sql sql, Digest digest) implements TransactionStep {
        static final int CODE = 1;

        @Override
        public void write(Encoder out) {
            sql.write(out.writeByte(CODE));
            digest.write(out);
        }
    }

    /** From here on the transaction may use what a {@link Request.Reserve} gave it. A commit checks that it did. */
    record Granted(byte[] grant) implements TransactionStep {
        static final int CODE = 2;

        @Override
        public void write(Encoder out) {
            out.writeByte(CODE).writeBytes(grant);
        }
    }

    /** Sets a savepoint, under a number that is new in this transaction. Releasing one is the driver's affair. */
    record Savepoint(int number) implements TransactionStep {
        static final int CODE = 3;

        @Override
        public void write(Encoder out) {
            out.writeByte(CODE).writeInt(number);
        }
    }

    /** Undoes the changes since a savepoint, which stays set. */
    record RollbackTo(int number) implements TransactionStep {
        static final int CODE = 4;

        @Override
        public void write(Encoder out) {
            out.writeByte(CODE).writeInt(number);
        }
    }
}
