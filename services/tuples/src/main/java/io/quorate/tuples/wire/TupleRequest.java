package io.quorate.tuples.wire;

import io.quorate.ServiceException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request to the tuple space. Its bytes are {@link #FORMAT}, a code for its kind, and then its arguments. No other
 * bundled service's requests start with that byte, so a client that calls the wrong service gets a clear error.
 */
public sealed interface TupleRequest {
    int FORMAT = 0x71;

    /** The space that always exists. */
    String DEFAULT_SPACE = "default";

    /** Runs operations on one space as one atomic step. */
    record RunOperations(String space, List<TupleOperation> ops) implements TupleRequest {
        @Override
        public byte[] toBytes() {
            int bytes = 10 + space.length();
            for (TupleOperation op : ops) {
                bytes += 7 + op.pattern().length + op.tuple().length;
            }
            return start(0, bytes)
                    .putString(space)
                    .putList(ops, TupleOperation::write)
                    .toBytes();
        }
    }

    /**
     * Runs a read, take or loan, and waits until there are as many matches as it needs.
     *
     * @param key identifies the wait within its session, for {@link Cancel}
     */
    record Await(String space, long key, long timeoutMillis, TupleOperation op) implements TupleRequest {
        public static Await read(ByteReader in) throws MalformedException {
            Await wait = new Await(
                    TupleEncoding.getName(in),
                    in.getLong(),
                    in.getLong(0, TupleLimits.LONGEST_MILLIS),
                    TupleOperation.read(in));
            TupleOperation.Kind kind = wait.op.kind();
            ByteReader.require(
                    kind == TupleOperation.Kind.READ
                            || kind == TupleOperation.Kind.ENOUGH
                            || kind == TupleOperation.Kind.BORROW
                            || (kind == TupleOperation.Kind.TAKE && wait.op.amount() == 1),
                    "the operation cannot wait");
            return wait;
        }

        public ByteWriter write(ByteWriter out) {
            op.write(out.putString(space).putLong(key).putLong(timeoutMillis));
            return out;
        }

        @Override
        public byte[] toBytes() {
            return write(start(1, 64)).toBytes();
        }
    }

    /** Ends one of this session's waits. It does nothing if the wait is already over. */
    record Cancel(long key) implements TupleRequest {
        @Override
        public byte[] toBytes() {
            return start(2, 10).putLong(key).toBytes();
        }
    }

    /** Makes a space, or changes the rules of one. */
    record DefineSpace(String space, boolean create, SpaceSettings rules) implements TupleRequest {
        @Override
        public byte[] toBytes() {
            ByteWriter out = start(3, 64).putString(space).putBoolean(create);
            rules.write(out);
            return out.toBytes();
        }
    }

    /** Removes a space with all that it holds. */
    record DeleteSpace(String space) implements TupleRequest {
        @Override
        public byte[] toBytes() {
            return start(4, 64).putString(space).toBytes();
        }
    }

    /** Asks for the list of spaces. The reply is an {@link SpaceListing}. */
    record ListSpaces() implements TupleRequest {
        @Override
        public byte[] toBytes() {
            return start(5, 2).toBytes();
        }
    }

    /** Sets how much all spaces together may hold. Only the administrator may send it. */
    record SetCapacity(long bytes) implements TupleRequest {
        @Override
        public byte[] toBytes() {
            return start(6, 10).putLong(bytes).toBytes();
        }
    }

    /** Sets who may create spaces. Only the administrator may send it. */
    record SetCreators(AllowList creators) implements TupleRequest {
        @Override
        public byte[] toBytes() {
            ByteWriter out = start(7, 64);
            creators.write(out);
            return out.toBytes();
        }
    }

    /** Replaces an identity's grants, or removes them if {@code grants} is null. Only the administrator may send it. */
    record SetAccess(String identity, @Nullable SpaceGrants grants) implements TupleRequest {
        @Override
        public byte[] toBytes() {
            ByteWriter out = SpaceGrants.writeIdentity(identity, start(8, 128)).putBoolean(grants != null);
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
    record ListAccess(@Nullable String after) implements TupleRequest {
        @Override
        public byte[] toBytes() {
            ByteWriter out = start(9, 128).putBoolean(after != null);
            return (after == null ? out : SpaceGrants.writeIdentity(after, out)).toBytes();
        }
    }

    byte[] toBytes();

    static TupleRequest decode(byte[] bytes) {
        return TupleEncoding.<TupleRequest>decode(bytes, in -> {
            if (in.getByte() != FORMAT) {
                throw new ServiceException(
                        "This cluster runs the tuple space, and the request is not one of its format.");
            }
            return switch (in.getByte()) {
                case 0 ->
                    new RunOperations(
                            TupleEncoding.getName(in),
                            TupleEncoding.getList(
                                    in, TupleLimits.MANY, "operations in one step", TupleOperation::read));
                case 1 -> Await.read(in);
                case 2 -> new Cancel(in.getLong());
                case 3 -> new DefineSpace(TupleEncoding.getName(in), in.getBoolean(), SpaceSettings.read(in));
                case 4 -> new DeleteSpace(TupleEncoding.getName(in));
                case 5 -> new ListSpaces();
                case 6 -> new SetCapacity(in.getLong(0, Long.MAX_VALUE));
                case 7 -> new SetCreators(AllowList.read(in));
                case 8 -> new SetAccess(SpaceGrants.readIdentity(in), in.getBoolean() ? SpaceGrants.read(in) : null);
                case 9 -> new ListAccess(in.getBoolean() ? SpaceGrants.readIdentity(in) : null);
                default -> throw new MalformedException("a request's kind is unknown");
            };
        });
    }

    private static ByteWriter start(int kind, int expectedBytes) {
        return ByteWriter.growing(expectedBytes).putByte(FORMAT).putByte(kind);
    }
}
