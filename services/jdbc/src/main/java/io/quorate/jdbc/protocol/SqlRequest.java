package io.quorate.jdbc.protocol;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A request from the driver to the SQL service. Its bytes are the format version, a code, and then the fields.
 *
 * <p>The comment on each request starts with how it is sent: as an <em>ordered</em> command, as a <em>query</em>, or
 * <em>direct</em> to one replica. The service throws a {@code ServiceException} for a request that is malformed or is
 * sent in another way. Any error that a user's SQL can cause, including a missing right, is an {@link StatementOutcome.Failure}
 * instead. Any ordered request or query may be answered by a {@link SqlReply.Answer} that holds such a failure.
 *
 * <p>The driver chooses the ids of transactions and speculations. The service uses them only together with the caller's
 * name, so one identity cannot touch another's.
 */
public sealed interface SqlRequest {
    int VERSION = 2;

    /**
     * The format of release 1.0.0, whose requests may still be in logs. It has no time zones, and no requests for
     * snapshots.
     */
    int FIRST_VERSION = 1;

    void write(ByteWriter out);

    default byte[] encode() {
        ByteWriter out = SqlEncoding.newWriter().putByte(VERSION);
        write(out);
        return out.toBytes();
    }

    /** Checks the whole request, so that nothing runs on behalf of one that turns out to be malformed. */
    static SqlRequest decode(byte[] payload) {
        return decode(payload, VERSION);
    }

    /** Reads a request that must have this format version. */
    static SqlRequest decode(byte[] payload, int version) {
        return SqlEncoding.decode(payload, "a request for the SQL service", in -> read(in, version));
    }

    private static SqlRequest read(ByteReader in, int version) throws MalformedException {
        SqlEncoding.requireVersion(in, version);
        int code = in.getByte();
        if (version == FIRST_VERSION && code > Fetch.CODE) {
            throw new MalformedException("request " + code + " is unknown");
        }
        RequestDictionary.Reader dictionary = new RequestDictionary.Reader(version != FIRST_VERSION);
        return switch (code) {
            case Hello.CODE -> new Hello();
            case Describe.CODE -> new Describe(dictionary.getText(in));
            case Lookup.CODE -> Lookup.read(in);
            case Read.CODE -> new Read(StatementCall.read(in, dictionary));
            case Execute.CODE -> new Execute(StatementCall.read(in, dictionary));
            case Reserve.CODE -> Reserve.read(in, dictionary);
            case Commit.CODE -> new Commit(in.getUuid(), in.getUuid(), readSteps(in, dictionary), in.getBoolean());
            case Speculate.CODE -> Speculate.read(in, dictionary);
            case Abandon.CODE -> new Abandon(in.getUuid());
            case Fetch.CODE -> new Fetch(ResultDigest.read(in));
            case OpenSnapshot.CODE -> new OpenSnapshot(in.getUuid());
            case ReadSnapshot.CODE -> ReadSnapshot.read(in, dictionary);
            case StopReading.CODE -> new StopReading(in.getUuid());
            default -> throw new MalformedException("request " + code + " is unknown");
        };
    }

    private static List<TransactionStep> readSteps(ByteReader in, RequestDictionary.Reader dictionary)
            throws MalformedException {
        return in.getList(SqlProtocolLimits.STEPS, from -> TransactionStep.read(from, dictionary));
    }

    private static ByteWriter writeSteps(
            ByteWriter out, List<TransactionStep> steps, RequestDictionary.Writer dictionary) {
        return out.putList(steps, (step, to) -> step.write(to, dictionary));
    }

    /**
     * Query or direct: asks for the caller's name and the dialect, and needs no right. The driver sends it directly to
     * check that a slow master is still alive, so it must never wait for a lock. The reply is {@link SqlReply.Welcome}.
     */
    record Hello() implements SqlRequest {
        static final int CODE = 65;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE);
        }
    }

    /**
     * A query: checks a statement of any kind without running it. The reply is {@link SqlReply.Description}. The driver
     * also asks this before a definition commits an open transaction, so that a typing error commits nothing.
     */
    record Describe(String text) implements SqlRequest {
        static final int CODE = 66;

        @Override
        public void write(ByteWriter out) {
            new RequestDictionary.Writer().putText(out.putByte(CODE), text);
        }
    }

    /**
     * Query: asks for metadata about the schema. Each argument is a string or null. The reply is a {@link SqlReply.Answer}
     * with the topic's columns.
     */
    record Lookup(MetadataTopic topic, List<@Nullable Object> arguments) implements SqlRequest {
        static final int CODE = 67;

        static Lookup read(ByteReader in) throws MalformedException {
            MetadataTopic topic = SqlEncoding.getEnum(in, MetadataTopic.values(), "Topic");
            List<@Nullable Object> arguments = SqlValueFormat.readList(in, topic.arguments());
            if (arguments.size() != topic.arguments()
                    || !arguments.stream().allMatch(argument -> argument == null || argument instanceof String)) {
                throw new MalformedException(topic + " takes " + topic.arguments() + " texts");
            }
            return new Lookup(topic, arguments);
        }

        @Override
        public void write(ByteWriter out) {
            SqlValueFormat.writeList(out.putByte(CODE).putEnum(topic), arguments);
        }
    }

    /**
     * A query: an auto-commit statement whose first word suggests that it only reads. The reply is an answer if
     * the statement is brief. If it writes, the reply is {@link SqlReply.Signal#NEEDS_ORDER}, and the driver sends it as an
     * {@link Execute}. Otherwise it is {@link SqlReply.Signal#NEEDS_SNAPSHOT}.
     */
    record Read(StatementCall sql) implements SqlRequest {
        static final int CODE = 68;

        @Override
        public void write(ByteWriter out) {
            sql.write(out.putByte(CODE), new RequestDictionary.Writer());
        }
    }

    /**
     * Ordered: runs a statement of any kind as a transaction of its own, with the command's time and randomness and the
     * next values of the counters. The reply is an answer. Definitions come only this way.
     */
    record Execute(StatementCall sql) implements SqlRequest {
        static final int CODE = 69;

        @Override
        public void write(ByteWriter out) {
            sql.write(out.putByte(CODE), new RequestDictionary.Writer());
        }
    }

    /**
     * Ordered: reserves for a transaction what its master asked for in {@link SqlReply.NeedsReservation}. The reply is
     * {@link SqlReply.Reserved}.
     *
     * <p>The driver passes on the master's request and the grant without decoding them. A faulty master or client may
     * have made the request up, so the service limits what it grants. The service is not told when a transaction is
     * rolled back, so its record of a grant must expire.
     *
     * @param wish the master's reservation request
     * @param text the statement that needs the reservation, from which the service works out a limit
     * @param sets the number of that statement's parameter sets
     * @param earlierSets the number of parameter sets in the transaction's earlier statements
     * @param grants what this statement has been granted already
     */
    record Reserve(UUID transaction, byte[] wish, String text, int sets, int earlierSets, List<byte[]> grants)
            implements SqlRequest {
        static final int CODE = 70;

        static Reserve read(ByteReader in, RequestDictionary.Reader dictionary) throws MalformedException {
            return new Reserve(
                    in.getUuid(),
                    in.getBytes(SqlProtocolLimits.RESERVATION_BYTES),
                    dictionary.getText(in),
                    in.getCount(SqlProtocolLimits.BATCH_SETS),
                    in.getCount(SqlProtocolLimits.STEPS),
                    in.getList(
                            SqlProtocolLimits.RESERVATIONS,
                            from -> from.getBytes(SqlProtocolLimits.RESERVATION_BYTES)));
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putUuid(transaction).putBytes(wish);
            new RequestDictionary.Writer().putText(out, text);
            out.putInt(sets).putInt(earlierSets).putList(grants, (grant, to) -> to.putBytes(grant));
        }
    }

    /**
     * Ordered: ends the speculation if this replica has it, replays the steps, and commits if every digest matches and
     * every grant is good. The reply is {@link SqlReply.Committed}, or {@link SqlReply.Conflict} with nothing changed. A
     * definition among the steps must never run.
     *
     * @param keep if false, the changes are rolled back even on a match: the driver is only checking on a master
     */
    record Commit(UUID transaction, UUID speculation, List<TransactionStep> steps, boolean keep) implements SqlRequest {
        static final int CODE = 71;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putUuid(transaction).putUuid(speculation);
            writeSteps(out, steps, new RequestDictionary.Writer()).putBoolean(keep);
        }
    }

    /**
     * Direct, to the master: replays some steps of an open transaction, then runs a statement, which becomes the next
     * step if the reply is an answer. It may wait for a lock. The other replies are {@link SqlReply.NeedsReservation}, after which the
     * speculation holds the steps but nothing of the statement, and {@link SqlReply.Conflict}, {@link SqlReply.Signal#LOST}
     * and {@link SqlReply.Signal#BEHIND}, after which it is gone. A definition gets a failure. A speculation that has been
     * idle for long is dropped, which costs its driver only a replay.
     *
     * @param speculation new each time that the driver starts from the first step, on any master
     * @param after the master must have executed the command at this position, which the driver has seen complete
     * @param held how many steps the speculation holds already; 0 starts it
     * @param steps those that follow: grants and savepoints, or the whole record at a new start
     * @param mayUseSnapshot whether a long query, before the transaction has written anything, is to be answered with
     *     {@link SqlReply.Signal#NEEDS_SNAPSHOT}
     */
    record Speculate(
            UUID transaction,
            UUID speculation,
            long after,
            int held,
            List<TransactionStep> steps,
            StatementCall sql,
            boolean mayUseSnapshot)
            implements SqlRequest {
        static final int CODE = 72;

        static Speculate read(ByteReader in, RequestDictionary.Reader dictionary) throws MalformedException {
            return new Speculate(
                    in.getUuid(),
                    in.getUuid(),
                    in.getLong(),
                    in.getCount(SqlProtocolLimits.STEPS),
                    readSteps(in, dictionary),
                    StatementCall.read(in, dictionary),
                    in.getBoolean());
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putUuid(transaction).putUuid(speculation);
            RequestDictionary.Writer dictionary = new RequestDictionary.Writer();
            writeSteps(out.putLong(after).putInt(held), steps, dictionary);
            sql.write(out, dictionary);
            out.putBoolean(mayUseSnapshot);
        }
    }

    /**
     * Direct: ends the speculation or the snapshot with this id, and stops the statement that it may be running. The reply
     * is {@link SqlReply.Signal#LOST}, whether it was there or not.
     */
    record Abandon(UUID id) implements SqlRequest {
        static final int CODE = 73;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putUuid(id);
        }
    }

    /**
     * Direct: asks for a later page of a result that this replica computed for this caller, either in an answer or
     * while it replayed steps for a {@link Speculate}. The reply is {@link SqlReply.Fetched} or {@link SqlReply.Signal#LOST}.
     *
     * <p>Pages are not replicated state. Each replica caches a bounded amount of them outside the heap, and may drop
     * them at any time. Two results may share a page, so fetching a page does not remove it.
     */
    record Fetch(ResultDigest page) implements SqlRequest {
        static final int CODE = 74;

        @Override
        public void write(ByteWriter out) {
            page.write(out.putByte(CODE));
        }
    }

    /**
     * Ordered: makes each replica that has room keep a view of the database as it is at this command. It changes no
     * state and contains no statement, so replaying it from the log is cheap. The reply is {@link SqlReply.Opened}.
     */
    record OpenSnapshot(UUID snapshot) implements SqlRequest {
        static final int CODE = 75;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putUuid(snapshot);
        }
    }

    /**
     * Direct, to every replica: runs a query on a snapshot, in place of any that is running on it. All correct replicas give
     * the same reply, or {@link SqlReply.Signal#LOST}, so the driver believes one that f+1 have given. It is an answer, or
     * {@link SqlReply.Signal#NEEDS_ORDER} for a statement that only a master can run, or {@link SqlReply.NeedsReservation}.
     *
     * @param position as in {@link SqlReply.Opened}, and so is the token
     * @param grant gives the time and the seed; empty if the transaction has none yet
     * @param statement its place in the transaction, so that each statement gets other random numbers
     * @param mayBeReplayed whether the transaction may go on to write. Its commit then runs the statement again, and could not
     *     give it those random numbers.
     */
    record ReadSnapshot(
            UUID snapshot,
            long position,
            UUID token,
            byte[] grant,
            int statement,
            boolean mayBeReplayed,
            StatementCall sql)
            implements SqlRequest {
        static final int CODE = 76;

        static ReadSnapshot read(ByteReader in, RequestDictionary.Reader dictionary) throws MalformedException {
            return new ReadSnapshot(
                    in.getUuid(),
                    in.getLong(),
                    in.getUuid(),
                    in.getBytes(SqlProtocolLimits.RESERVATION_BYTES),
                    in.getCount(SqlProtocolLimits.STEPS),
                    in.getBoolean(),
                    StatementCall.read(in, dictionary));
        }

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putUuid(snapshot).putLong(position).putUuid(token).putBytes(grant);
            sql.write(out.putInt(statement).putBoolean(mayBeReplayed), new RequestDictionary.Writer());
        }
    }

    /** Direct: stops the query that is running on a snapshot, which stays open. The reply is {@link SqlReply.Signal#LOST}. */
    record StopReading(UUID snapshot) implements SqlRequest {
        static final int CODE = 77;

        @Override
        public void write(ByteWriter out) {
            out.putByte(CODE).putUuid(snapshot);
        }
    }
}
