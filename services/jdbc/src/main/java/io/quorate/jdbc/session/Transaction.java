package io.quorate.jdbc.session;

import static java.util.Objects.requireNonNull;

import io.quorate.QuorateException;
import io.quorate.ServiceException;
import io.quorate.UnavailableException;
import io.quorate.jdbc.errors.Errors;
import io.quorate.jdbc.protocol.Limits;
import io.quorate.jdbc.protocol.Outcome;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.Sql;
import io.quorate.jdbc.protocol.TransactionStep;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The driver's side of an open transaction. It records each statement and the digest of its outcome in a
 * {@link Transcript}. The commit sends the transcript as one ordered command, and every replica runs it again and
 * commits only if all digests match. The transcript also lets the transaction continue on another master if its own
 * fails.
 *
 * <p>A transaction that begins on a read-only connection runs on a snapshot. Any other runs on a master. It moves to a
 * snapshot for a long query if it has written nothing, and moves back when it writes. If a snapshot has confirmed all
 * its statements, it has nothing to commit.
 */
final class Transaction {

    /**
     * How often one master may answer that it is behind or has lost the speculation, before another is tried. The
     * pauses in between add up to about a second.
     */
    private static final int SETBACKS = 16;

    private static final Duration PAUSE = Duration.ofMillis(8);
    private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(10);

    private final Database database;
    private final UUID id = UUID.randomUUID();
    private final Transcript transcript;
    private @Nullable Speculation speculation;

    private @Nullable Snapshot snapshot;
    private boolean readOnly;

    /**
     * False once the transaction has come back from a snapshot, so that a faulty master cannot send it back and forth
     * for ever.
     */
    private boolean mayUseSnapshot = true;

    /** The last speculation that gave an answer. The commit's outcome counts for or against its master. */
    private @Nullable Speculation witness;

    private boolean sawFailure;

    /**
     * Why the transaction has been rolled back, or null. Once it is set, everything but a rollback fails, so that the
     * second half of a transaction cannot commit alone.
     */
    private @Nullable String conflict;

    Transaction(Database database, long maxBytes) {
        this.database = database;
        this.transcript = new Transcript(maxBytes);
    }

    boolean hasRunAnything() {
        return witness != null || snapshot != null || conflict != null;
    }

    /** Runs a statement on a master, and on others if that one fails. Unless it throws 40001, the transaction goes on. */
    Outcome run(Sql sql, Wait wait) throws SQLException {
        requireNoConflict();
        transcript.requireRoom(sql);
        if (sql.readOnly() && !hasRunAnything()) {
            readOnly = true;
            snapshot = new Snapshot(database, transcript, false);
        }
        try {
            Outcome outcome = null;
            while (outcome == null) {
                outcome = snapshot == null
                        ? runOnAnyMaster(sql, wait)
                        : runOn(snapshot, readOnly ? sql.asReadOnly() : sql, wait);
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
    private @Nullable Outcome runOn(Snapshot open, Sql sql, Wait wait) throws SQLException {
        try {
            Reply reply = open.read(sql, wait);
            if (reply instanceof Reply.Needs wanted) {
                transcript.add(new TransactionStep.Granted(
                        Database.expect(Reply.Reserved.class, reserve(wanted.wish(), sql, wait))
                                .grant()));
                reply = open.read(sql, wait);
            }
            if (reply instanceof Reply.Answer answer) {
                transcript.add(new TransactionStep.Ran(sql, answer.outcome().digest()));
                open.onRecorded();
                return answer.outcome();
            }
        } catch (Snapshot.Changed e) {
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
    private @Nullable Outcome runOnAnyMaster(Sql sql, Wait wait) throws SQLException {
        int failedMasters = 0;
        int refusals = 0;
        while (!wait.isOver()) {
            try {
                return runOnOneMaster(sql, wait);
            } catch (Speculation.MasterFailure failure) {
                leaveMaster(failure, wait);
                transcript.dropLastGrants();
                int members = database.masters().ranked().size();
                QuorateException reported = failure.reported;
                if (reported != null && !(reported instanceof UnavailableException) && ++refusals >= members) {
                    throw wait.failure(reported, false);
                }
                if (++failedMasters % members == 0) {
                    wait.pause(PAUSE.multipliedBy(SETBACKS));
                }
            }
        }
        throw wait.failure(null, false);
    }

    /** Adds a step to the transcript, such as a savepoint, which the master receives with the next statement. */
    void note(TransactionStep step) throws SQLException {
        requireNoConflict();
        transcript.add(step);
    }

    /** Has the whole transcript run again, so that the replicas have the pages of its results again. */
    void replay(Wait wait) throws SQLException {
        abandon();
        if (snapshot != null) {
            snapshot.forgetResults();
        }
        run(Sql.of("SELECT 1"), wait);
    }

    /** Commits the transaction. It is over afterwards, whether this returns or throws. */
    void commit(Wait wait) throws SQLException {
        requireNoConflict();
        Speculation judged = unconfirmedWitness();
        closeSnapshot();
        if (judged == null) {
            abandon();
            return;
        }
        UUID holder = (speculation == null ? judged : speculation).id();
        try {
            Reply reply = database.order(new Request.Commit(id, holder, transcript.from(0), true), wait, true);
            if (reply instanceof Reply.Conflict lost) {
                database.masters().onDoubt(judged.master());
                throw rolledBack(lost.reason());
            }
            Database.expect(Reply.Committed.class, reply);
        } catch (SQLException e) {
            abandon();
            throw e;
        }
        database.masters().onConfirmed(judged.master());
    }

    void rollback() {
        Speculation judged = unconfirmedWitness();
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
    private @Nullable Speculation unconfirmedWitness() {
        return snapshot != null && snapshot.hasConfirmedAll() ? null : witness;
    }

    private @Nullable Outcome runOnOneMaster(Sql sql, Wait wait) throws SQLException, Speculation.MasterFailure {
        int reservations = 0;
        int setbacks = 0;
        while (true) {
            Speculation current = speculation == null ? new Speculation(database, id) : speculation;
            speculation = current;
            Reply reply = current.run(transcript, sql, mayUseSnapshot, wait);
            if (reply instanceof Reply.Answer answer) {
                return accept(current, sql, answer.outcome());
            }
            if (reply instanceof Reply.Conflict lost) {
                speculation = null;
                conflict = lost.reason();
                database.masters().onDoubt(current.master());
                throw rolledBack(lost.reason());
            }
            if (reply == Reply.Signal.NEEDS_SNAPSHOT) {
                abandon();
                snapshot = new Snapshot(database, transcript, true);
                return null;
            }
            boolean needs = reply instanceof Reply.Needs;
            if (wait.isOver() || (needs ? ++reservations > Limits.RESERVATIONS : ++setbacks > SETBACKS)) {
                throw new Speculation.MasterFailure("it keeps putting a statement off", null);
            }
            if (reply instanceof Reply.Needs wanted) {
                reserve(current, wanted.wish(), sql, wait);
            } else {
                speculation = null;
                wait.pause(PAUSE.multipliedBy(reply == Reply.Signal.BEHIND ? setbacks - 1 : 0));
            }
        }
    }

    private Outcome accept(Speculation from, Sql sql, Outcome outcome) throws SQLException {
        try {
            transcript.add(new TransactionStep.Ran(sql, outcome.digest()));
        } catch (SQLException full) {
            // New grants have filled the transcript. The master must not keep a statement that the transcript lacks.
            abandon();
            throw full;
        }
        witness = from;
        sawFailure |= outcome instanceof Outcome.Failure
                || (outcome instanceof Outcome.Counts counts && counts.failure() != null);
        return outcome;
    }

    private void reserve(Speculation asker, byte[] wish, Sql sql, Wait wait)
            throws SQLException, Speculation.MasterFailure {
        Reply reply;
        try {
            reply = reserve(wish, sql, wait);
        } catch (SQLException e) {
            if (e.getCause() instanceof ServiceException senseless) {
                throw new Speculation.MasterFailure("its wish makes no sense to the replicas", senseless);
            }
            throw e;
        }
        if (!(reply instanceof Reply.Reserved)) {
            database.masters().onDoubt(asker.master());
        }
        transcript.add(new TransactionStep.Granted(
                Database.expect(Reply.Reserved.class, reply).grant()));
    }

    private Reply reserve(byte[] wish, Sql sql, Wait wait) throws SQLException {
        return database.order(
                new Request.Reserve(
                        id, wish, sql.text(), sql.parameterSets().size(), transcript.sets(), transcript.lastGrants()),
                wait,
                false);
    }

    /**
     * Abandons a master that has failed, and avoids it. A cancelled call is not held against it, and a query timeout
     * only counts as a doubt, since the statement itself may be slow.
     */
    private void leaveMaster(Speculation.MasterFailure failure, Wait wait) {
        Masters.Choice master = requireNonNull(speculation).master();
        abandon();
        if (wait.hasExpired() && wait.limit() == Wait.Limit.QUERY) {
            database.masters().onDoubt(master);
        } else if (!wait.isCancelled()) {
            database.masters().avoid(master.replica(), String.valueOf(failure.getMessage()));
        }
    }

    /**
     * Has the replicas replay the transcript without committing it, in the background, to find out whether the master
     * lied.
     */
    private void check(Speculation judged) {
        var unused = database.submit(new Request.Commit(id, judged.id(), transcript.from(0), false), CHECK_TIMEOUT)
                .thenApply(Reply::decode)
                .thenAccept(reply -> {
                    if (reply instanceof Reply.Committed) {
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
        return Errors.of(
                readOnly ? Errors.RESULT_GONE : Errors.CONFLICT,
                "The transaction was rolled back, and can be tried again. " + reason);
    }
}
