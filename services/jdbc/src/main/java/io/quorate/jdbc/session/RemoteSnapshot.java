package io.quorate.jdbc.session;

import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.TransactionStep;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The driver's handle on a snapshot that the replicas keep of the database at one position in the log. Each query goes
 * to all replicas, and its answer counts once f+1 agree, so it needs neither a master nor a commit.
 *
 * <p>The replicas may give a snapshot up. This class then opens another, and runs the transaction's earlier statements
 * on it. If they all have the same outcomes, the application cannot tell the two apart, and the transaction goes on.
 * Otherwise it throws {@link Changed}.
 */
final class RemoteSnapshot {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(4);
    private static final int MOST_DOUBLINGS = 6;
    private static final byte[] NO_GRANT = {};

    /** An earlier statement of the transaction no longer gives what the application has seen. */
    static final class Changed extends Exception {
        Changed(StatementCall sql) {
            super(sql.text(), null, false, false);
        }
    }

    private final RemoteDatabase database;
    private final TransactionTranscript transcript;

    /**
     * Whether the transaction may go on to write. Its commit would then replay these queries, so they must take their
     * time from the transaction's grants and not from the snapshot.
     */
    private final boolean mayBeReplayed;

    private UUID id = UUID.randomUUID();
    private SqlReply.@Nullable Opened opened;
    private byte[] firstGrant = NO_GRANT;

    /** How many steps of the transcript are known to have the same outcome on the open snapshot. */
    private int verified;

    private boolean hasConfirmedAll;

    RemoteSnapshot(RemoteDatabase database, TransactionTranscript transcript, boolean mayBeReplayed) {
        this.database = database;
        this.transcript = transcript;
        this.mayBeReplayed = mayBeReplayed;
    }

    /** Runs one query on a snapshot of its own. */
    static SqlReply readOnce(RemoteDatabase database, StatementCall sql, CallDeadline deadline) throws SQLException {
        RemoteSnapshot snapshot = new RemoteSnapshot(database, new TransactionTranscript(0), false);
        try {
            return snapshot.read(sql, deadline);
        } catch (Changed e) {
            throw new IllegalStateException("There is no earlier statement.", e);
        } finally {
            snapshot.close();
        }
    }

    /**
     * Runs a statement, and returns its confirmed reply. If that is an answer, the caller must add it to the
     * transcript.
     */
    SqlReply read(StatementCall sql, CallDeadline deadline) throws SQLException, Changed {
        for (int setbacks = 0; !deadline.isOver(); setbacks++) {
            SqlReply reply = attempt(opened == null ? open(deadline) : opened, sql, deadline);
            if (reply != null) {
                return reply;
            }
            if (deadline.isOver()) {
                database.cleanUpEverywhere(new SqlRequest.StopReading(id));
            } else {
                close();
                deadline.pause(
                        setbacks == 0
                                ? Duration.ZERO
                                : FIRST_PAUSE.multipliedBy(1L << Math.min(setbacks, MOST_DOUBLINGS)));
            }
        }
        throw deadline.failure(null, false);
    }

    /**
     * Whether the replicas have confirmed every statement of the transcript at one position, which also shows that none
     * of them wrote. Until then, the answers that came from a master are unconfirmed.
     */
    boolean hasConfirmedAll() {
        return hasConfirmedAll;
    }

    /** Notes that the transcript ends in a statement which this snapshot has answered. */
    void onRecorded() {
        verified = transcript.size();
    }

    /**
     * Makes the next statement run all the earlier ones again, so that the replicas have the pages of their results
     * again.
     */
    void forgetResults() {
        verified = 0;
    }

    /**
     * Tells the replicas to give the snapshot up. If that message is lost, they do so once it has been idle for long
     * enough.
     */
    void close() {
        if (opened != null) {
            database.cleanUpEverywhere(new SqlRequest.Abandon(id));
            opened = null;
        }
    }

    private SqlReply.Opened open(CallDeadline deadline) throws SQLException {
        id = UUID.randomUUID();
        verified = 0;
        try {
            SqlReply.Opened reply = RemoteDatabase.expect(
                    SqlReply.Opened.class, database.order(new SqlRequest.OpenSnapshot(id), deadline, false));
            firstGrant = firstGrant.length == 0 ? reply.grant() : firstGrant;
            opened = reply;
            return reply;
        } catch (SQLException e) {
            database.cleanUpEverywhere(new SqlRequest.Abandon(id));
            throw e;
        }
    }

    /**
     * Checks the earlier statements that are not verified on this snapshot yet, and then runs the new one. Returns null
     * if the replicas confirm no reply.
     */
    private @Nullable SqlReply attempt(SqlReply.Opened at, StatementCall sql, CallDeadline deadline)
            throws SQLException, Changed {
        // The transcript may have shrunk, because the grants of a statement that failed are removed from it.
        verified = Math.min(verified, transcript.size());
        for (TransactionStep step : transcript.from(verified)) {
            if (step instanceof TransactionStep.Ran ran) {
                SqlReply again = ask(at, ran.sql(), deadline);
                if (!(again instanceof SqlReply.Answer answer)) {
                    return again == null ? null : SqlReply.Signal.NEEDS_ORDER;
                }
                if (!answer.outcome().digest().equals(ran.digest())) {
                    throw new Changed(ran.sql());
                }
            }
            verified++;
        }
        hasConfirmedAll = true;
        return ask(at, sql, deadline);
    }

    private @Nullable SqlReply ask(SqlReply.Opened at, StatementCall sql, CallDeadline deadline) throws SQLException {
        byte[] grant = mayBeReplayed ? transcript.firstGrant().orElse(NO_GRANT) : firstGrant;
        SqlRequest request =
                new SqlRequest.ReadSnapshot(id, at.position(), at.token(), grant, verified, mayBeReplayed, sql);
        return new SnapshotReplyVote(database.askAll(request, deadline)).await(deadline);
    }
}
