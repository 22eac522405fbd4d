package io.quorate.kv.wire;

import io.quorate.ServiceException;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request to the store. Its bytes are the format version, the request's code, and then its arguments. A reply starts
 * with {@link #DONE}, followed by the result that each request describes, or with {@link #GONE}.
 *
 * <p>The constructors check the limits. So a client learns of a bad argument before it sends anything, and a replica
 * applies the same checks when it decodes.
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

    /** Starts a reply that says the needed history has been dropped. The oldest readable revision follows. */
    int GONE = 1;

    /** Stands for the newest revision, wherever a revision is expected. */
    long NOW = -1;

    /** Writes the code and the arguments. */
    void write(Sink out);

    /** Whether it may be sent as a query. */
    default boolean isRead() {
        return false;
    }

    /** Estimates the length of the encoding. An exact estimate saves a copy. */
    default int expectedBytes() {
        return 128;
    }

    default byte[] encode() {
        Sink out = KvEncoding.newWriter(expectedBytes()).putByte(VERSION);
        write(out);
        return out.toBytes();
    }

    /**
     * Decodes and checks the whole request before any of it runs, so that a malformed one changes nothing. Throws
     * {@link ServiceException} if it is malformed or past a limit.
     */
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

    /**
     * Runs one of two lists of operations atomically. The result says whether the conditions held, and then holds each
     * operation's result and the store's revision.
     */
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

    /**
     * Runs a request at most once under an idempotency key. A repetition gets the first result.
     *
     * @param part numbers the requests of a call that takes several, such as a range delete
     */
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

    /** One step of a range delete. The result is a {@link Page} without rows. */
    record Clear(Span span) implements Request {
        static final int CODE = 18;

        @Override
        public void write(Sink out) {
            span.write(out.putByte(CODE));
        }
    }

    /**
     * One step of a rewind, which undoes the named identities' changes, or everyone's if none is named. The result has
     * the numbers of keys that were restored, whose lease had ended, and that were left alone; some of the keys left
     * alone; and the last key looked at, which is empty when the range is finished.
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

    /** Reads one {@link Page} of a range at a revision. If {@code maxBytes} is 0, it only counts the keys. */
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

    /**
     * Reads one page of a key's history. The result lists its rows from {@code revision} backwards.
     *
     * @param skipped how many rows of that revision earlier pages held, since a transaction can write a key many
     *     times
     */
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

    /** Asks which revision the store had at the end of a given millisecond. */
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

    /**
     * Asks for the changes to a range, and is parked while there are none. The result is the position to go on from,
     * and a list of rows.
     */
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

    /**
     * Creates a lease. The result is its id and the revision.
     *
     * @param holds whether the lease keeps the history since {@code revision} from being dropped, as a snapshot's
     *     does
     */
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

    /** Restarts a lease's time to live. The result says whether the lease was still alive. */
    record Renew(long lease) implements Request {
        static final int CODE = 25;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putLong(lease);
        }
    }

    /** Ends a lease and deletes its keys. The result says whether the lease was still alive. */
    record Revoke(long lease) implements Request {
        static final int CODE = 26;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putLong(lease);
        }
    }

    /**
     * Asks for the newest and oldest revisions, the number of keys, their size, the history's size, the settings, and
     * the caller's grants, in that order.
     */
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

    /**
     * Ends some of an identity's leases. The result is their number, so the sender repeats it until that is 0. Only the
     * administrator may send it.
     */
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

    /** Changes a setting. It has no result. Only the administrator may send it. */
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

    /**
     * Replaces an identity's grants, or removes them if {@code grants} is null. It has no result. Only the
     * administrator may send it.
     */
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

    /**
     * Lists the next few identities after a name, with their grants. The list is empty at the end. Only the
     * administrator may send it.
     */
    record ListGrants(String after) implements Request {
        static final int CODE = 30;

        @Override
        public void write(Sink out) {
            out.putByte(CODE).putBytes(KvEncoding.nameBytes(after));
        }
    }
}
