package io.quorate.jdbc.session;

import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.Sql;
import io.quorate.jdbc.protocol.TransactionStep;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The database at one agreed position, on which queries run beside ordered execution and are confirmed one by one.
 *
 * <p>The replicas may give a snapshot up. Another is then opened, and stands in for it if it gives every earlier statement of
 * the transaction the same outcome, since the application then cannot tell the two apart.
 */
final class Snapshot {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(4);
    private static final int MOST_DOUBLINGS = 6;
    private static final byte[] NO_GRANT = {};

    /** An earlier statement of the transaction no longer gives what the application has seen. */
    static final class Changed extends Exception {
        Changed(Sql sql) {
            super(sql.text(), null, false, false);
        }
    }

    private final Database database;
    private final Transcript transcript;

    /** Whether the transaction may go on to write, and so takes its time from its own grants. */
    private final boolean mayBeReplayed;

    private UUID id = UUID.randomUUID();
    private Reply.@Nullable Opened opened;
    private byte[] firstGrant = NO_GRANT;

    /** So many steps of the transcript are known to hold on the open snapshot. */
    private int verified;

    private boolean hasConfirmedAll;

    Snapshot(Database database, Transcript transcript, boolean mayBeReplayed) {
        this.database = database;
        this.transcript = transcript;
        this.mayBeReplayed = mayBeReplayed;
    }

    /** Runs one query on a snapshot of its own. */
    static Reply readOnce(Database database, Sql sql, Wait wait) throws SQLException {
        Snapshot snapshot = new Snapshot(database, new Transcript(0), false);
        try {
            return snapshot.read(sql, wait);
        } catch (Changed e) {
            throw new IllegalStateException("There is no earlier statement.", e);
        } finally {
            snapshot.close();
        }
    }

    /** The confirmed reply to a statement. If that is an answer, the caller adds it to the transcript. */
    Reply read(Sql sql, Wait wait) throws SQLException, Changed {
        for (int setbacks = 0; !wait.isOver(); setbacks++) {
            Reply reply = attempt(opened == null ? open(wait) : opened, sql, wait);
            if (reply != null) {
                return reply;
            }
            if (wait.isOver()) {
                database.cleanUpEverywhere(new Request.StopReading(id));
            } else {
                close();
                wait.pause(
                        setbacks == 0
                                ? Duration.ZERO
                                : FIRST_PAUSE.multipliedBy(1L << Math.min(setbacks, MOST_DOUBLINGS)));
            }
        }
        throw wait.failure(null, false);
    }

    /**
     * Whether the replicas have confirmed every statement of the transcript at one position, which shows too that none of them
     * wrote. Until then, those that a master answered rest on its word.
     */
    boolean hasConfirmedAll() {
        return hasConfirmedAll;
    }

    /** Notes that the transcript ends in a statement which this snapshot has answered. */
    void onRecorded() {
        verified = transcript.size();
    }

    /** Has the next statement run all the earlier ones again, which gives the replicas the pages of their results. */
    void forgetResults() {
        verified = 0;
    }

    /** If the word is lost, the replicas give the snapshot up once it has been idle for long. */
    void close() {
        if (opened != null) {
            database.cleanUpEverywhere(new Request.Abandon(id));
            opened = null;
        }
    }

    private Reply.Opened open(Wait wait) throws SQLException {
        id = UUID.randomUUID();
        verified = 0;
        try {
            Reply.Opened reply =
                    Database.expect(Reply.Opened.class, database.order(new Request.OpenSnapshot(id), wait, false));
            firstGrant = firstGrant.length == 0 ? reply.grant() : firstGrant;
            opened = reply;
            return reply;
        } catch (SQLException e) {
            database.cleanUpEverywhere(new Request.Abandon(id));
            throw e;
        }
    }

    /** Gives null if the replicas confirm nothing. */
    private @Nullable Reply attempt(Reply.Opened at, Sql sql, Wait wait) throws SQLException, Changed {
        // A statement that failed has taken its grants out of the transcript again.
        verified = Math.min(verified, transcript.size());
        for (TransactionStep step : transcript.from(verified)) {
            if (step instanceof TransactionStep.Ran ran) {
                Reply again = ask(at, ran.sql(), wait);
                if (!(again instanceof Reply.Answer answer)) {
                    return again == null ? null : Reply.Signal.NEEDS_ORDER;
                }
                if (!answer.outcome().digest().equals(ran.digest())) {
                    throw new Changed(ran.sql());
                }
            }
            verified++;
        }
        hasConfirmedAll = true;
        return ask(at, sql, wait);
    }

    private @Nullable Reply ask(Reply.Opened at, Sql sql, Wait wait) throws SQLException {
        byte[] grant = mayBeReplayed ? transcript.firstGrant().orElse(NO_GRANT) : firstGrant;
        Request request = new Request.ReadSnapshot(id, at.position(), at.token(), grant, verified, mayBeReplayed, sql);
        return new Confirmation(database.askAll(request, wait)).await(wait);
    }
}
