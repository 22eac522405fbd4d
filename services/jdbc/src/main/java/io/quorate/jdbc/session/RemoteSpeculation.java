package io.quorate.jdbc.session;

import io.quorate.QuorateException;
import io.quorate.jdbc.protocol.SqlProtocolException;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import java.time.Duration;
import java.util.Collections;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The driver's side of one attempt to run a transaction on one master, from its first step. The master may be faulty,
 * so each reply is checked to be well formed and to fit its request. Whether the answers are true is only found out at
 * commit.
 */
final class RemoteSpeculation {
    /** How long a master may be silent before it is sent a probe. It then has {@link #GRACE} to answer that. */
    private static final Duration SILENCE = Duration.ofSeconds(1);

    private static final Duration GRACE = Duration.ofSeconds(2);

    /**
     * How long a master that has not answered the probe has to answer a request for its status. A probe queues behind a
     * running statement, but a status request does not.
     */
    private static final Duration STATUS_GRACE = Duration.ofSeconds(1);

    private final RemoteDatabase database;
    private final UUID transaction;
    private final UUID id = UUID.randomUUID();
    private final MasterSelector.Choice master;
    /** How many steps of the transcript the master has already executed. */
    private int held;

    /** The master gave no usable reply. */
    static final class MasterFailure extends Exception {
        final @Nullable QuorateException reported;

        MasterFailure(String reason, @Nullable QuorateException reported) {
            super(reason);
            this.reported = reported;
        }
    }

    RemoteSpeculation(RemoteDatabase database, UUID transaction) {
        this.database = database;
        this.transaction = transaction;
        this.master = database.masters().choose();
    }

    UUID id() {
        return id;
    }

    MasterSelector.Choice master() {
        return master;
    }

    /**
     * Sends the master the steps of the transcript that it lacks, and a statement to run. Returns only a reply that
     * fits the request.
     */
    SqlReply run(TransactionTranscript transcript, StatementCall sql, boolean mayUseSnapshot, CallDeadline deadline)
            throws MasterFailure {
        SqlRequest request = new SqlRequest.Speculate(
                transaction, id, database.position(), held, transcript.from(held), sql, mayUseSnapshot);
        byte[] bytes = await(database.direct(master.replica(), request, deadline.remaining()), deadline);
        try {
            SqlReply reply = SqlReply.decode(bytes);
            if (reply instanceof SqlReply.Answer answer && fits(sql, answer.outcome())) {
                held = transcript.size() + 1;
            } else if (reply instanceof SqlReply.NeedsReservation
                    || (mayUseSnapshot && reply == SqlReply.Signal.NEEDS_SNAPSHOT)) {
                held = transcript.size();
            } else if (!(reply instanceof SqlReply.Conflict)
                    && reply != SqlReply.Signal.LOST
                    && reply != SqlReply.Signal.BEHIND) {
                throw new MasterFailure("its reply does not fit the request", null);
            }
            return reply;
        } catch (SqlProtocolException e) {
            throw new MasterFailure("its reply is malformed", null);
        }
    }

    /**
     * Tells the master to drop the speculation and free its locks. If that message is lost, the master does so once it
     * has been idle for long enough.
     */
    void abandon() {
        database.cleanUp(master.replica(), new SqlRequest.Abandon(id));
    }

    private byte[] await(CompletableFuture<byte[]> call, CallDeadline deadline) throws MasterFailure {
        while (!deadline.await(call, deadline.remaining(SILENCE)) && !deadline.isOver()) {
            CompletableFuture<byte[]> probe = database.direct(master.replica(), new SqlRequest.Hello(), GRACE);
            boolean answered = deadline.await(CompletableFuture.anyOf(call, probe), deadline.remaining(GRACE))
                    && !probe.isCompletedExceptionally();
            if (!answered
                    && !call.isDone()
                    && !deadline.isOver()
                    && !database.isUp(master.replica(), deadline.remaining(STATUS_GRACE))) {
                break;
            }
        }
        if (!call.isDone()) {
            throw new MasterFailure("it does not answer", null);
        }
        QuorateException failure = RemoteDatabase.failureOf(call);
        if (failure != null) {
            throw new MasterFailure(
                    "a call to it ended in " + failure.getClass().getSimpleName(), failure);
        }
        return call.join();
    }

    /**
     * Whether an outcome is possible for this call. SQLStates of the classes 08 and 40 are not, since only the driver
     * may report a broken connection or a rollback.
     */
    private static boolean fits(StatementCall sql, StatementOutcome outcome) {
        int sets = sql.parameterSets().size();
        if (outcome instanceof StatementOutcome.Rows rows) {
            return sql.expected() != StatementCall.Expected.COUNT && isReadable(rows);
        }
        if (outcome instanceof StatementOutcome.Counts counts) {
            StatementOutcome.Failure failure = counts.failure();
            return sql.expected() != StatementCall.Expected.ROWS
                    && isReadable(counts.keys())
                    && (counts.counts().isEmpty() || Collections.min(counts.counts()) >= 0)
                    && (failure == null
                            ? counts.counts().size() == sets
                            : !counts.counts().isEmpty() && counts.counts().size() < sets && fits(sql, failure));
        }
        String state = ((StatementOutcome.Failure) outcome).state();
        return !state.startsWith("08") && !state.startsWith("40");
    }

    private static boolean isReadable(StatementOutcome.Rows rows) {
        return !rows.first().rows(rows.columns().size()).isEmpty()
                || rows.later().isEmpty();
    }
}
