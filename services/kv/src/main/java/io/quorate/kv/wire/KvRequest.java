package io.quorate.kv.wire;

import io.quorate.ServiceException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request to the store. Its bytes are the format version, the request's code, and then its arguments. A reply starts
 * with {@link #DONE}, followed by the result that each request describes, or with {@link #GONE}.
 *
 * <p>The constructors check the limits. So a client learns of a bad argument before it sends anything, and a replica
 * applies the same checks when it decodes.
 */
public sealed interface KvRequest
        permits KvOperation,
                KvRequest.Transact,
                KvRequest.Idempotent,
                KvRequest.DeleteRangeStep,
                KvRequest.Rewind,
                KvRequest.Scan,
                KvRequest.Versions,
                KvRequest.RevisionAt,
                KvRequest.Watch,
                KvRequest.GrantLease,
                KvRequest.RenewLease,
                KvRequest.RevokeLease,
                KvRequest.RevokeAllLeases,
                KvRequest.Status,
                KvRequest.Configure,
                KvRequest.SetGrants,
                KvRequest.ListGrants {
    int VERSION = 1;

    int DONE = 0;

    /** Starts a reply that says the needed history has been dropped. The oldest readable revision follows. */
    int GONE = 1;

    /** Stands for the newest revision, wherever a revision is expected. */
    long NOW = -1;

    /** Writes the code and the arguments. */
    void write(ByteWriter out);

    /** Whether it may be sent as a query. */
    default boolean isRead() {
        return false;
    }

    /** Estimates the length of the encoding. An exact estimate saves a copy. */
    default int expectedBytes() {
        return 128;
    }

    default byte[] encode() {
        ByteWriter out = KvEncoding.newWriter(expectedBytes()).putByte(VERSION);
        write(out);
        return out.toBytes();
    }

    /**
     * Decodes and checks the whole request before any of it runs, so that a malformed one changes nothing. Throws
     * {@link ServiceException} if it is malformed or past a limit.
     */
    static KvRequest decode(byte[] payload) {
        return KvEncoding.decode(payload, "a request for the key-value store", KvRequest::readWhole);
    }

    private static KvRequest readWhole(ByteReader in) throws MalformedException {
        int version = in.getByte();
        if (version != VERSION) {
            throw new MalformedException("its format version is " + version + ", and the store reads " + VERSION);
        }
        try {
            int code = in.getByte();
            KvRequest request = code == Idempotent.CODE
                    ? new Idempotent(in.getBytes(), in.getInt(), read(in.getByte(), in))
                    : read(code, in);
            in.requireEnd();
            return request;
        } catch (IllegalArgumentException e) {
            // Only our own checks throw this, in words that are the same on every replica.
            throw new ServiceException(String.valueOf(e.getMessage()));
        }
    }

    private static KvRequest read(int code, ByteReader in) throws MalformedException {
        return switch (code) {
            case Transact.CODE -> new Transact(KvEncoding.getList(in, KvCondition::read), readOps(in), readOps(in));
            case DeleteRangeStep.CODE -> new DeleteRangeStep(KeySpan.read(in));
            case Rewind.CODE ->
                new Rewind(
                        KeySpan.read(in),
                        in.getLong(),
                        KvEncoding.getList(in, KvEncoding::getName),
                        in.getBoolean(),
                        in.getBoolean());
            case RevokeAllLeases.CODE -> new RevokeAllLeases(KvEncoding.getName(in));
            case Scan.CODE -> new Scan(KeySpan.read(in), in.getBoolean(), in.getLong(), in.getInt(), in.getInt());
            case Versions.CODE -> new Versions(in.getBytes(), in.getLong(), in.getInt(), in.getInt());
            case RevisionAt.CODE -> new RevisionAt(in.getLong());
            case Watch.CODE -> new Watch(KeySpan.read(in), WatchPosition.read(in), in.getInt());
            case GrantLease.CODE -> new GrantLease(in.getLong(), in.getBoolean(), in.getLong());
            case RenewLease.CODE -> new RenewLease(in.getLong());
            case RevokeLease.CODE -> new RevokeLease(in.getLong());
            case Status.CODE -> new Status();
            case Configure.CODE -> new Configure(KvSetting.read(in), in.getLong());
            case SetGrants.CODE ->
                new SetGrants(KvEncoding.getName(in), in.getBoolean() ? PrefixGrants.read(in) : null);
            case ListGrants.CODE -> new ListGrants(KvEncoding.getName(in));
            default -> KvOperation.read(code, in);
        };
    }

    private static List<KvOperation> readOps(ByteReader in) throws MalformedException {
        return KvEncoding.getList(in, from -> KvOperation.read(from.getByte(), from));
    }

    private static void requireRevisionOrNow(long revision) {
        if (revision != NOW) {
            KvLimits.requireRevision(revision);
        }
    }

    private static void requirePageBytes(int bytes, int least) {
        KvLimits.requireWithin("A page's size in bytes", bytes, least, KvLimits.PAGE_BYTES);
    }

    /**
     * Runs one of two lists of operations atomically. The result says whether the conditions held, and then holds each
     * operation's result and the store's revision.
     */
    record Transact(List<KvCondition> checks, List<KvOperation> then, List<KvOperation> otherwise)
            implements KvRequest {
        static final int CODE = 16;

        public Transact {
            long parts = (long) checks.size() + then.size() + otherwise.size();
            KvLimits.requireWithin("A transaction's number of conditions and operations", parts, 0, KvLimits.ENTRIES);
        }

        @Override
        public boolean isRead() {
            return then.stream().allMatch(KvOperation::isRead)
                    && otherwise.stream().allMatch(KvOperation::isRead);
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE)
                    .putList(checks, KvCondition::write)
                    .putList(then, KvOperation::write)
                    .putList(otherwise, KvOperation::write);
        }
    }

    /**
     * Runs a request at most once under an idempotency key. A repetition gets the first result.
     *
     * @param part numbers the requests of a call that takes several, such as a range delete
     */
    record Idempotent(byte[] key, int part, KvRequest request) implements KvRequest {
        static final int CODE = 17;

        public Idempotent {
            KvLimits.requireWithin(
                    "An idempotency key's length in bytes", key.length, 1, KvLimits.IDEMPOTENCY_KEY_BYTES);
            if (!(request instanceof KvOperation
                    || request instanceof Transact
                    || request instanceof DeleteRangeStep
                    || request instanceof Rewind
                    || request instanceof GrantLease)) {
                throw new IllegalArgumentException("This kind of request takes no idempotency key.");
            }
        }

        @Override
        public void write(ByteWriter out) {
            request.write(out.putByte(CODE).putBytes(key).putInt(part));
        }
    }

    /** One step of a range delete. The result is a {@link ScanPage} without rows. */
    record DeleteRangeStep(KeySpan span) implements KvRequest {
        static final int CODE = 18;

        @Override
        public void write(ByteWriter out) {
            span.write(out.putByte(CODE));
        }
    }

    /**
     * One step of a rewind, which undoes the named identities' changes, or everyone's if none is named. The result has
     * the numbers of keys that were restored, whose lease had ended, and that were left alone; some of the keys left
     * alone; and the last key looked at, which is empty when the range is finished.
     */
    record Rewind(KeySpan span, long revision, List<String> identities, boolean restoresLapsed, boolean dry)
            implements KvRequest {
        static final int CODE = 19;

        public Rewind {
            KvLimits.requireRevision(revision);
            KvLimits.requireWithin(
                    "A rewind's number of identities", identities.size(), 0, KvLimits.REWOUND_IDENTITIES);
            identities.forEach(KvLimits::requireName);
        }

        @Override
        public void write(ByteWriter out) {
            span.write(out.putByte(CODE))
                    .putLong(revision)
                    .putList(identities, (name, to) -> to.putBytes(KvEncoding.nameBytes(name)))
                    .putBoolean(restoresLapsed)
                    .putBoolean(dry);
        }
    }

    /** Reads one {@link ScanPage} of a range at a revision. If {@code maxBytes} is 0, it only counts the keys. */
    record Scan(KeySpan span, boolean descending, long revision, int maxEntries, int maxBytes) implements KvRequest {
        static final int CODE = 20;

        public Scan {
            requireRevisionOrNow(revision);
            KvLimits.requireWithin("A page's number of entries", maxEntries, 1, KvLimits.ENTRIES);
            requirePageBytes(maxBytes, 0);
        }

        @Override
        public boolean isRead() {
            return true;
        }

        @Override
        public void write(ByteWriter out) {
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
    record Versions(byte[] key, long revision, int skipped, int maxBytes) implements KvRequest {
        static final int CODE = 21;

        public Versions {
            KvLimits.requireKey(key);
            KvLimits.requireRevision(revision);
            KvLimits.requireWithin("The number of versions to skip", skipped, 0, KvLimits.ENTRIES);
            requirePageBytes(maxBytes, 1);
        }

        @Override
        public boolean isRead() {
            return true;
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putBytes(key).putLong(revision).putInt(skipped).putInt(maxBytes);
        }
    }

    /** Asks which revision the store had at the end of a given millisecond. */
    record RevisionAt(long timeMillis) implements KvRequest {
        static final int CODE = 22;

        @Override
        public boolean isRead() {
            return true;
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putLong(timeMillis);
        }
    }

    /**
     * Asks for the changes to a range, and is parked while there are none. The result is the position to go on from,
     * and a list of rows.
     */
    record Watch(KeySpan span, WatchPosition from, int maxBytes) implements KvRequest {
        static final int CODE = 23;

        public Watch {
            requirePageBytes(maxBytes, 1);
        }

        @Override
        public void write(ByteWriter out) {
            from.write(span.write(out.putByte(CODE))).putInt(maxBytes);
        }
    }

    /**
     * Creates a lease. The result is its id and the revision.
     *
     * @param holds whether the lease keeps the history since {@code revision} from being dropped, as a snapshot's
     *     does
     */
    record GrantLease(long lifeMillis, boolean holds, long revision) implements KvRequest {
        static final int CODE = 24;

        public GrantLease {
            KvLimits.requireWithin(
                    "A lease's time to live in milliseconds",
                    lifeMillis,
                    KvLimits.SHORTEST_LEASE_MILLIS,
                    holds ? KvLimits.HOLD_MILLIS : KvLimits.LONGEST_MILLIS);
            requireRevisionOrNow(revision);
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putLong(lifeMillis).putBoolean(holds).putLong(revision);
        }
    }

    /** Restarts a lease's time to live. The result says whether the lease was still alive. */
    record RenewLease(long lease) implements KvRequest {
        static final int CODE = 25;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putLong(lease);
        }
    }

    /** Ends a lease and deletes its keys. The result says whether the lease was still alive. */
    record RevokeLease(long lease) implements KvRequest {
        static final int CODE = 26;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putLong(lease);
        }
    }

    /**
     * Asks for the newest and oldest revisions, the number of keys, their size, the history's size, the settings, and
     * the caller's grants, in that order.
     */
    record Status() implements KvRequest {
        static final int CODE = 27;

        @Override
        public boolean isRead() {
            return true;
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE);
        }
    }

    /**
     * Ends some of an identity's leases. The result is their number, so the sender repeats it until that is 0. Only the
     * administrator may send it.
     */
    record RevokeAllLeases(String identity) implements KvRequest {
        static final int CODE = 31;

        public RevokeAllLeases {
            KvLimits.requireName(identity);
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putBytes(KvEncoding.nameBytes(identity));
        }
    }

    /** Changes a setting. It has no result. Only the administrator may send it. */
    record Configure(KvSetting setting, long value) implements KvRequest {
        static final int CODE = 28;

        public Configure {
            setting.require(value);
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putByte(KvSetting.ALL.indexOf(setting)).putLong(value);
        }
    }

    /**
     * Replaces an identity's grants, or removes them if {@code grants} is null. It has no result. Only the
     * administrator may send it.
     */
    record SetGrants(String identity, @Nullable PrefixGrants grants) implements KvRequest {
        static final int CODE = 29;

        public SetGrants {
            KvLimits.requireName(identity);
        }

        @Override
        public void write(ByteWriter out) {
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
    record ListGrants(String after) implements KvRequest {
        static final int CODE = 30;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putBytes(KvEncoding.nameBytes(after));
        }
    }
}
