package io.quorate.jdbc.session;

import static java.util.Objects.requireNonNull;

import io.quorate.QuorateException;
import io.quorate.ServiceException;
import io.quorate.UnavailableException;
import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.SqlProtocolLimits;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.jdbc.protocol.TransactionStep;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The driver's side of an open transaction. It records each statement and the digest of its outcome in a
 * {@link TransactionTranscript}. The commit sends the transcript as one ordered command, and every replica runs it again and
 * commits only if all digests match. The transcript also lets the transaction continue on another master if its own
 * fails.
 *
 * <p>A transaction that begins on a read-only connection runs on a snapshot. Any other runs on a master. It moves to a
 * snapshot for a long query if it has written nothing, and moves back when it writes. If a snapshot has confirmed all
 * its statements, it has nothing to commit.
 */
final class DriverTransaction {

    /**
     * How often one master may answer that it is behind or has lost the speculation, before another is tried. The
     * pauses in between add up to about a second.
     */
    private static final int MAX_POSTPONEMENTS = 16;

    private static final Duration PAUSE = Duration.ofMillis(8);
    private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(10);

    private final RemoteDatabase database;
    private final UUID id = UUID.randomUUID();
    private final TransactionTranscript transcript;
    private @Nullable RemoteSpeculation speculation;

    private @Nullable RemoteSnapshot snapshot;
    private boolean readOnly;

    /**
     * False once the transaction has come back from a snapshot, so that a faulty master cannot send it back and forth
     * for ever.
     */
    private boolean mayUseSnapshot = true;

    /** The last speculation that gave an answer. The commit's outcome counts for or against its master. */
    private @Nullable RemoteSpeculation lastAnswered;

    private boolean sawFailure;

    /**
     * Why the transaction has been rolled back, or null. Once it is set, everything but a rollback fails, so that the
     * second half of a transaction cannot commit alone.
     */
    private @Nullable String conflict;

    DriverTransaction(RemoteDatabase database, long maxBytes) {
        this.database = database;
        this.transcript = new TransactionTranscript(maxBytes);
    }

    boolean hasRunAnything() {
        return lastAnswered != null || snapshot != null || conflict != null;
    }

    /** Runs a statement on a master, and on others if that one fails. Unless it throws 40001, the transaction goes on. */
    StatementOutcome run(StatementCall sql, CallDeadline deadline) throws SQLException {
        requireNoConflict();
        transcript.requireRoom(sql);
        if (sql.readOnly() && !hasRunAnything()) {
            readOnly = true;
            snapshot = new RemoteSnapshot(database, transcript, false);
        }
        try {
            StatementOutcome outcome = null;
            while (outcome == null) {
                outcome = snapshot == null
                        ? runOnAnyMaster(sql, deadline)
                        : runOn(snapshot, readOnly ? sql.asReadOnly() : sql, deadline);
            }
            return outcome;
        } catch (SQLException e) {
            if (!transcript.lastGrants().isEmpty()) {
                abandon();
                transcript.dropLastGrants();
            }
            throw e;
        }
    }

    /** Runs a statement on the snapshot. Returns null if the transaction must go back to a master. */
    private @Nullable StatementOutcome runOn(RemoteSnapshot open, StatementCall sql, CallDeadline deadline)
            throws SQLException {
        try {
            SqlReply reply = open.read(sql, deadline);
            if (reply instanceof SqlReply.NeedsReservation wanted) {
                transcript.add(new TransactionStep.Granted(
                        RemoteDatabase.expect(SqlReply.Reserved.class, reserve(wanted.wish(), sql, deadline))
                                .grant()));
                reply = open.read(sql, deadline);
            }
            if (reply instanceof SqlReply.Answer answer) {
                transcript.add(new TransactionStep.Ran(sql, answer.outcome().digest()));
                open.onRecorded();
                return answer.outcome();
            }
        } catch (RemoteSnapshot.Changed e) {
            closeSnapshot();
            conflict = readOnly
                    ? "The replicas gave its snapshot up, for its age or size or because a table was redefined, and what it had read has changed since."
                    : "Another transaction changed what it had read.";
            throw rolledBack(conflict);
        }
        closeSnapshot();
        mayUseSnapshot = false;
        return null;
    }

    /** Tries one master after another. Returns null if the transaction has moved to a snapshot. */
    private @Nullable StatementOutcome runOnAnyMaster(StatementCall sql, CallDeadline deadline) throws SQLException {
        int failedMasters = 0;
        int refusals = 0;
        while (!deadline.isOver()) {
            try {
                return runOnOneMaster(sql, deadline);
            } catch (RemoteSpeculation.MasterFailure failure) {
                leaveMaster(failure, deadline);
                transcript.dropLastGrants();
                int members = database.masters().ranked().size();
                QuorateException reported = failure.reported;
                if (reported != null && !(reported instanceof UnavailableException) && ++refusals >= members) {
                    throw deadline.failure(reported, false);
                }
                if (++failedMasters % members == 0) {
                    deadline.pause(PAUSE.multipliedBy(MAX_POSTPONEMENTS));
                }
            }
        }
        throw deadline.failure(null, false);
    }

    /** Adds a step to the transcript, such as a savepoint, which the master receives with the next statement. */
    void note(TransactionStep step) throws SQLException {
        requireNoConflict();
        transcript.add(step);
    }

    /** Has the whole transcript run again, so that the replicas have the pages of its results again. */
    void replay(CallDeadline deadline) throws SQLException {
        abandon();
        if (snapshot != null) {
            snapshot.forgetResults();
        }
        run(StatementCall.of("SELECT 1"), deadline);
    }

    /** Commits the transaction. It is over afterwards, whether this returns or throws. */
    void commit(CallDeadline deadline) throws SQLException {
        requireNoConflict();
        RemoteSpeculation judged = unconfirmedSpeculation();
        closeSnapshot();
        if (judged == null) {
            abandon();
            return;
        }
        UUID holder = (speculation == null ? judged : speculation).id();
        try {
            SqlReply reply =
                    database.order(new SqlRequest.Commit(id, holder, transcript.from(0), true), deadline, true);
            if (reply instanceof SqlReply.Conflict lost) {
                database.masters().onDoubt(judged.master());
                throw rolledBack(lost.reason());
            }
            RemoteDatabase.expect(SqlReply.Committed.class, reply);
        } catch (SQLException e) {
            abandon();
            throw e;
        }
        database.masters().onConfirmed(judged.master());
    }

    void rollback() {
        RemoteSpeculation judged = unconfirmedSpeculation();
        closeSnapshot();
        abandon();
        if (judged != null && conflict == null && (database.masters().onRollback(judged.master()) || sawFailure)) {
            check(judged);
        }
    }

    /**
     * Returns the speculation whose answers still need checking, or null. Being on a snapshot is not enough to skip the
     * commit, since a faulty master could send a transaction there after a write.
     */
    private @Nullable RemoteSpeculation unconfirmedSpeculation() {
        return snapshot != null && snapshot.hasConfirmedAll() ? null : lastAnswered;
    }

    private @Nullable StatementOutcome runOnOneMaster(StatementCall sql, CallDeadline deadline)
            throws SQLException, RemoteSpeculation.MasterFailure {
        int reservations = 0;
        int setbacks = 0;
        while (true) {
            RemoteSpeculation current = speculation == null ? new RemoteSpeculation(database, id) : speculation;
            speculation = current;
            SqlReply reply = current.run(transcript, sql, mayUseSnapshot, deadline);
            if (reply instanceof SqlReply.Answer answer) {
                return accept(current, sql, answer.outcome());
            }
            if (reply instanceof SqlReply.Conflict lost) {
                speculation = null;
                conflict = lost.reason();
                database.masters().onDoubt(current.master());
                throw rolledBack(lost.reason());
            }
            if (reply == SqlReply.Signal.NEEDS_SNAPSHOT) {
                abandon();
                snapshot = new RemoteSnapshot(database, transcript, true);
                return null;
            }
            boolean needs = reply instanceof SqlReply.NeedsReservation;
            if (deadline.isOver()
                    || (needs ? ++reservations > SqlProtocolLimits.RESERVATIONS : ++setbacks > MAX_POSTPONEMENTS)) {
                throw new RemoteSpeculation.MasterFailure("it keeps putting a statement off", null);
            }
            if (reply instanceof SqlReply.NeedsReservation wanted) {
                reserve(current, wanted.wish(), sql, deadline);
            } else {
                speculation = null;
                deadline.pause(PAUSE.multipliedBy(reply == SqlReply.Signal.BEHIND ? setbacks - 1 : 0));
            }
        }
    }

    private StatementOutcome accept(RemoteSpeculation from, StatementCall sql, StatementOutcome outcome)
            throws SQLException {
        try {
            transcript.add(new TransactionStep.Ran(sql, outcome.digest()));
        } catch (SQLException full) {
            // New grants have filled the transcript. The master must not keep a statement that the transcript lacks.
            abandon();
            throw full;
        }
        lastAnswered = from;
        sawFailure |= outcome instanceof StatementOutcome.Failure
                || (outcome instanceof StatementOutcome.Counts counts && counts.failure() != null);
        return outcome;
    }

    private void reserve(RemoteSpeculation asker, byte[] reservationRequest, StatementCall sql, CallDeadline deadline)
            throws SQLException, RemoteSpeculation.MasterFailure {
        SqlReply reply;
        try {
            reply = reserve(reservationRequest, sql, deadline);
        } catch (SQLException e) {
            if (e.getCause() instanceof ServiceException senseless) {
                throw new RemoteSpeculation.MasterFailure("its wish makes no sense to the replicas", senseless);
            }
            throw e;
        }
        if (!(reply instanceof SqlReply.Reserved)) {
            database.masters().onDoubt(asker.master());
        }
        transcript.add(new TransactionStep.Granted(
                RemoteDatabase.expect(SqlReply.Reserved.class, reply).grant()));
    }

    private SqlReply reserve(byte[] reservationRequest, StatementCall sql, CallDeadline deadline) throws SQLException {
        return database.order(
                new SqlRequest.Reserve(
                        id,
                        reservationRequest,
                        sql.text(),
                        sql.parameterSets().size(),
                        transcript.sets(),
                        transcript.lastGrants()),
                deadline,
                false);
    }

    /**
     * Abandons a master that has failed, and avoids it. A cancelled call is not held against it, and a query timeout
     * only counts as a doubt, since the statement itself may be slow.
     */
    private void leaveMaster(RemoteSpeculation.MasterFailure failure, CallDeadline deadline) {
        MasterSelector.Choice master = requireNonNull(speculation).master();
        abandon();
        if (deadline.hasExpired() && deadline.limit() == CallDeadline.Limit.QUERY) {
            database.masters().onDoubt(master);
        } else if (!deadline.isCancelled()) {
            database.masters().avoid(master.replica(), String.valueOf(failure.getMessage()));
        }
    }

    /**
     * Has the replicas replay the transcript without committing it, in the background, to find out whether the master
     * lied.
     */
    private void check(RemoteSpeculation judged) {
        var unused = database.submit(new SqlRequest.Commit(id, judged.id(), transcript.from(0), false), CHECK_TIMEOUT)
                .thenApply(SqlReply::decode)
                .thenAccept(reply -> {
                    if (reply instanceof SqlReply.Committed) {
                        database.masters().onConfirmed(judged.master());
                    } else {
                        database.masters().onDoubt(judged.master());
                    }
                });
    }

    private void abandon() {
        if (speculation != null) {
            speculation.abandon();
            speculation = null;
        }
    }

    private void closeSnapshot() {
        if (snapshot != null) {
            snapshot.close();
            snapshot = null;
        }
    }

    private void requireNoConflict() throws SQLException {
        if (conflict != null) {
            throw rolledBack(conflict);
        }
    }

    private SQLException rolledBack(String reason) {
        return JdbcErrors.of(
                readOnly ? JdbcErrors.RESULT_GONE : JdbcErrors.CONFLICT,
                "The transaction was rolled back, and can be tried again. " + reason);
    }
}
