package io.quorate.tuples.wire;

import io.quorate.ServiceException;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request to the tuple space. Its bytes are {@link #FORMAT}, a code for its kind, and then its arguments. No other
 * bundled service's requests start with that byte, so a client that calls the wrong service gets a clear error.
 */
public sealed interface Request {
    int FORMAT = 0x71;

    /** The space that always exists. */
    String DEFAULT_SPACE = "default";

    /** Runs operations on one space as one atomic step. */
    record Run(String space, List<Op> ops) implements Request {
        @Override
        public byte[] toBytes() {
            int bytes = 10 + space.length();
            for (Op op : ops) {
                bytes += 7 + op.pattern().length + op.tuple().length;
            }
            return start(0, bytes).putString(space).putList(ops, Op::write).toBytes();
        }
    }

    /**
     * Runs a read, take or loan, and waits until there are as many matches as it needs.
     *
     * @param key identifies the wait within its session, for {@link Cancel}
     */
    record Await(String space, long key, long timeoutMillis, Op op) implements Request {
        public static Await read(Source in) throws MalformedException {
            Await wait = new Await(
                    TupleEncoding.getName(in), in.getLong(), in.getLong(0, Limits.LONGEST_MILLIS), Op.read(in));
            Op.Kind kind = wait.op.kind();
            Source.require(
                    kind == Op.Kind.READ
                            || kind == Op.Kind.ENOUGH
                            || kind == Op.Kind.BORROW
                            || (kind == Op.Kind.TAKE && wait.op.amount() == 1),
                    "the operation cannot wait");
            return wait;
        }

        public Sink write(Sink out) {
            op.write(out.putString(space).putLong(key).putLong(timeoutMillis));
            return out;
        }

        @Override
        public byte[] toBytes() {
            return write(start(1, 64)).toBytes();
        }
    }

    /** Ends one of this session's waits. It does nothing if the wait is already over. */
    record Cancel(long key) implements Request {
        @Override
        public byte[] toBytes() {
            return start(2, 10).putLong(key).toBytes();
        }
    }

    /** Makes a space, or changes the rules of one. */
    record Define(String space, boolean create, Rules rules) implements Request {
        @Override
        public byte[] toBytes() {
            Sink out = start(3, 64).putString(space).putBoolean(create);
            rules.write(out);
            return out.toBytes();
        }
    }

    /** Removes a space with all that it holds. */
    record Delete(String space) implements Request {
        @Override
        public byte[] toBytes() {
            return start(4, 64).putString(space).toBytes();
        }
    }

    /** Asks for the list of spaces. The reply is an {@link Inventory}. */
    record Survey() implements Request {
        @Override
        public byte[] toBytes() {
            return start(5, 2).toBytes();
        }
    }

    /** Sets how much all spaces together may hold. Only the administrator may send it. */
    record SetCapacity(long bytes) implements Request {
        @Override
        public byte[] toBytes() {
            return start(6, 10).putLong(bytes).toBytes();
        }
    }

    /** Sets who may create spaces. Only the administrator may send it. */
    record SetCreators(Who creators) implements Request {
        @Override
        public byte[] toBytes() {
            Sink out = start(7, 64);
            creators.write(out);
            return out.toBytes();
        }
    }

    /** Replaces an identity's grants, or removes them if {@code grants} is null. Only the administrator may send it. */
    record SetAccess(String identity, @Nullable Grants grants) implements Request {
        @Override
        public byte[] toBytes() {
            Sink out = Grants.writeIdentity(identity, start(8, 128)).putBoolean(grants != null);
            if (grants != null) {
                grants.write(out);
            }
            return out.toBytes();
        }
    }

    /**
     * Asks for one page of the identities' grants, starting after a name or at the beginning. Only the administrator
     * may send it.
     */
    record ListAccess(@Nullable String after) implements Request {
        @Override
        public byte[] toBytes() {
            Sink out = start(9, 128).putBoolean(after != null);
            return (after == null ? out : Grants.writeIdentity(after, out)).toBytes();
        }
    }

    byte[] toBytes();

    static Request decode(byte[] bytes) {
        return TupleEncoding.<Request>decode(bytes, in -> {
            if (in.getByte() != FORMAT) {
                throw new ServiceException(
                        "This cluster runs the tuple space, and the request is not one of its format.");
            }
            return switch (in.getByte()) {
                case 0 ->
                    new Run(
                            TupleEncoding.getName(in),
                            TupleEncoding.getList(in, Limits.MANY, "operations in one step", Op::read));
                case 1 -> Await.read(in);
                case 2 -> new Cancel(in.getLong());
                case 3 -> new Define(TupleEncoding.getName(in), in.getBoolean(), Rules.read(in));
                case 4 -> new Delete(TupleEncoding.getName(in));
                case 5 -> new Survey();
                case 6 -> new SetCapacity(in.getLong(0, Long.MAX_VALUE));
                case 7 -> new SetCreators(Who.read(in));
                case 8 -> new SetAccess(Grants.readIdentity(in), in.getBoolean() ? Grants.read(in) : null);
                case 9 -> new ListAccess(in.getBoolean() ? Grants.readIdentity(in) : null);
                default -> throw new MalformedException("a request's kind is unknown");
            };
        });
    }

    private static Sink start(int kind, int expectedBytes) {
        return Sink.growing(expectedBytes).putByte(FORMAT).putByte(kind);
    }
}
