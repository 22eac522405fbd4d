package io.quorate.kv.wire;

import io.quorate.ServiceException;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a client asks of the store. On the wire: the format version, the request's code, then its arguments. A reply is
 * {@link #DONE} and the result that each request describes, or {@link #GONE}.
 *
 * <p>The constructors check the limits, so a client learns of a bad argument before it sends anything.
 */
public sealed interface Request
        permits Op,
                Request.Transact,
                Request.Once,
                Request.Clear,
                Request.Rewind,
                Request.Scan,
                Request.Versions,
                Request.RevisionAt,
                Request.Watch,
                Request.Grant,
                Request.Renew,
                Request.Revoke,
                Request.RevokeAll,
                Request.Status,
                Request.Configure,
                Request.Permit,
                Request.ListGrants {
    int VERSION = 1;

    int DONE = 0;

    /** The history does not go back far enough. The oldest revision that can be read follows. */
    int GONE = 1;

    /** In a revision's place: the newest. */
    long NOW = -1;

    /** Writes the code and the arguments. */
    void write(Sink out);

    /** Whether it may be sent as a query. */
    default boolean isRead() {
        return false;
    }

    default int expectedBytes() {
        return 128;
    }

    default byte[] encode() {
        Sink out = KvEncoding.newWriter(expectedBytes()).putByte(VERSION);
        write(out);
        return out.toBytes();
    }

    /** Checks the whole request, so that nothing is changed on behalf of one that turns out to be malformed. */
    static Request decode(byte[] payload) {
        return KvEncoding.decode(payload, "a request for the key-value store", Request::readWhole);
    }

    private static Request readWhole(Source in) throws MalformedException {
        int version = in.getByte();
        if (version != VERSION) {
            throw new MalformedException("its format version is " + version + ", and the store reads " + VERSION);
        }
        try {
            int code = in.getByte();
            Request request =
                    code == Once.CODE ? new Once(in.getBytes(), in.getInt(), read(in.getByte(), in)) : read(code, in);
            in.requireEnd();
            return request;
        } catch (IllegalArgumentException e) {
            // Only our own checks throw this, in words that are the same on every replica.
            throw new ServiceException(String.valueOf(e.getMessage()));
        }
    }

    private static Request read(int code, Source in) throws MalformedException {
        return switch (code) {
            case Transact.CODE -> new Transact(KvEncoding.getList(in, Check::read), readOps(in), readOps(in));
            case Clear.CODE -> new Clear(Span.read(in));
            case Rewind.CODE ->
                new Rewind(
                        Span.read(in),
                        in.getLong(),
                        KvEncoding.getList(in, KvEncoding::getName),
                        in.getBoolean(),
                        in.getBoolean());
            case RevokeAll.CODE -> new RevokeAll(KvEncoding.getName(in));
            case Scan.CODE -> new Scan(Span.read(in), in.getBoolean(), in.getLong(), in.getInt(), in.getInt());
            case Versions.CODE -> new Versions(in.getBytes(), in.getLong(), in.getInt(), in.getInt());
            case RevisionAt.CODE -> new RevisionAt(in.getLong());
            case Watch.CODE -> new Watch(Span.read(in), Position.read(in), in.getInt());
            case Grant.CODE -> new Grant(in.getLong(), in.getBoolean(), in.getLong());
            case Renew.CODE -> new Renew(in.getLong());
            case Revoke.CODE -> new Revoke(in.getLong());
            case Status.CODE -> new Status();
            case Configure.CODE -> new Configure(Setting.read(in), in.getLong());
            case Permit.CODE -> new Permit(KvEncoding.getName(in), in.getBoolean() ? Grants.read(in) : null);
            case ListGrants.CODE -> new ListGrants(KvEncoding.getName(in));
            default -> Op.read(code, in);
        };
    }

    private static List<Op> readOps(Source in) throws MalformedException {
        return KvEncoding.getList(in, from -> Op.read(from.getByte(), from));
    }

    private static void requireRevisionOrNow(long revision) {
        if (revision != NOW) {
            Limits.requireRevision(revision);
        }
    }

    private static void requirePageBytes(int bytes, int least) {
        Limits.requireWithin("A page's size in bytes", bytes, least, Limits.PAGE_BYTES);
    }

    /** Gives a flag for whether the checks held, the result of each operation that ran, and the store's revision. */
    record Transact(List<Check> checks, List<Op> then, List<Op> otherwise) implements Request {
        static final int CODE = 16;

        public Transact {
            long parts = (long) checks.size() + then.size() + otherwise.size();
            Limits.requireWithin("A transaction's number of conditions and operations", parts, 0, Limits.ENTRIES);
        }

        @Override
        public boolean isRead() {
            return then.stream().allMatch(Op::isRead) && otherwise.stream().allMatch(Op::isRead);
        }

        @Override
        public void write(Sink out) {
            out.putByte(CODE)
                    .putList(checks, Check::write)
                    .putList(then, Op::write)
                    .putList(otherwise, Op::write);
        }
    }

    /** Gives what the request gave when it first ran under this key. A call of several requests numbers them. */
    record Once(byte[] key, int part, Request request) implements Request {
        static final int CODE = 17;

        public Once {
            Limits.requireWithin("An idempotency key's length in bytes", key.length, 1, Limits.IDEMPOTENCY_KEY_BYTES);
            if (!(request instanceof Op
                    || request instanceof Transact
                    || request instanceof Clear
                    || request instanceof Rewind
                    || request instanceof Grant)) {
                throw new IllegalArgumentException("This kind of request takes no idempotency key.");
            }
        }

        @Override
        public void write(Sink out) {
            request.write(out.putByte(CODE).putBytes(key).putInt(part));
        }
    }

    /** One step of a range delete. Gives a {@link Page} without rows. */
    record Clear(Span span) implements Request {
        static final int CODE = 18;

        @Override
        public void write(Sink out) {
            span.write(out.putByte(CODE));
        }
    }

    /**
     * One step of a rewind, of everyone's changes if there are no identities. Gives the numbers of keys restored, lapsed
     * and left, a list of some that were left, and the last key that it looked at, which is empty at the end.
     */
    record Rewind(Span span, long revision, List<String> identities, boolean restoresLapsed, boolean dry)
            implements Request {
        static final int CODE = 19;

        public Rewind {
            Limits.requireRevision(revision);
            Limits.requireWithin("A rewind's number of identities", identities.size(), 0, Limits.REWOUND_IDENTITIES);
            identities.forEach(Limits::requireName);
        }

        @Override
        public void write(Sink out) {
            span.write(out.putByte(CODE))
                    .putLong(revision)
                    .putList(identities, (name, to) -> to.putBytes(KvEncoding.nameBytes(name)))
                    .putBoolean(restoresLapsed)
                    .putBoolean(dry);
        }
    }

    /** Gives a {@link Page}, which only counts if it may have no bytes. */
    record Scan(Span span, boolean descending, long revision, int maxEntries, int maxBytes) implements Request {
        static final int CODE = 20;

        public Scan {
            requireRevisionOrNow(revision);
            Limits.requireWithin("A page's number of entries", maxEntries, 1, Limits.ENTRIES);
            requirePageBytes(maxBytes, 0);
        }

        @Override
        public boolean isRead() {
            return true;
        }

        @Override
        public void write(Sink out) {
            span.write(out.putByte(CODE))
                    .putBoolean(descending)
                    .putLong(revision)
                    .putInt(maxEntries)
                    .putInt(maxBytes);
        }
    }

    /** Gives a list of a key's rows, newest first: those through a revision, less so many of that revision's own. */
    record Versions(byte[] key, long revision, int skipped, int maxBytes) implements Request {
        static final int CODE = 21;

        public Versions {
            Limits.requireKey(key);
            Limits.requireRevision(revision);
            Limits.requireWithin("The number of versions to skip", skipped, 0, Limits.ENTRIES);
            requirePageBytes(maxBytes, 1);
        }

        @Override
        public boolean isRead() {
            return true;
        }

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putBytes(key).putLong(revision).putInt(skipped).putInt(maxBytes);
        }
    }

    /** Gives the revision that the store had at the end of a millisecond. */
    record RevisionAt(long timeMillis) implements Request {
        static final int CODE = 22;

        @Override
        public boolean isRead() {
            return true;
        }

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putLong(timeMillis);
        }
    }

    /** Gives the position to go on from and a list of rows. It is parked while there is nothing to tell. */
    record Watch(Span span, Position from, int maxBytes) implements Request {
        static final int CODE = 23;

        public Watch {
            requirePageBytes(maxBytes, 1);
        }

        @Override
        public void write(Sink out) {
            from.write(span.write(out.putByte(CODE))).putInt(maxBytes);
        }
    }

    /** Gives a new lease's id and the revision. A lease that holds keeps the history since that revision. */
    record Grant(long lifeMillis, boolean holds, long revision) implements Request {
        static final int CODE = 24;

        public Grant {
            Limits.requireWithin(
                    "A lease's time to live in milliseconds",
                    lifeMillis,
                    Limits.SHORTEST_LEASE_MILLIS,
                    holds ? Limits.HOLD_MILLIS : Limits.LONGEST_MILLIS);
            requireRevisionOrNow(revision);
        }

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putLong(lifeMillis).putBoolean(holds).putLong(revision);
        }
    }

    /** Gives a flag: whether the lease was alive. */
    record Renew(long lease) implements Request {
        static final int CODE = 25;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putLong(lease);
        }
    }

    /** Gives a flag: whether the lease was alive. */
    record Revoke(long lease) implements Request {
        static final int CODE = 26;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putLong(lease);
        }
    }

    /** Gives the revision, the oldest one, the keys, their bytes, the history's bytes, the settings and one's grants. */
    record Status() implements Request {
        static final int CODE = 27;

        @Override
        public boolean isRead() {
            return true;
        }

        @Override
        public void write(Sink out) {
            out.putByte(CODE);
        }
    }

    /** The administrator's. Ends some of an identity's leases, and gives their number, which is 0 once none is left. */
    record RevokeAll(String identity) implements Request {
        static final int CODE = 31;

        public RevokeAll {
            Limits.requireName(identity);
        }

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putBytes(KvEncoding.nameBytes(identity));
        }
    }

    /** The administrator's. Gives nothing. */
    record Configure(Setting setting, long value) implements Request {
        static final int CODE = 28;

        public Configure {
            setting.require(value);
        }

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putByte(Setting.ALL.indexOf(setting)).putLong(value);
        }
    }

    /** The administrator's. Without grants, the identity goes back to having none of its own. Gives nothing. */
    record Permit(String identity, @Nullable Grants grants) implements Request {
        static final int CODE = 29;

        public Permit {
            Limits.requireName(identity);
        }

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putBytes(KvEncoding.nameBytes(identity)).putBoolean(grants != null);
            if (grants != null) {
                grants.write(out);
            }
        }
    }

    /** The administrator's. Gives a list of the next few names with their grants, which is empty at the end. */
    record ListGrants(String after) implements Request {
        static final int CODE = 30;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putBytes(KvEncoding.nameBytes(after));
        }
    }
}
