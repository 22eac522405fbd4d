package io.quorate.jdbc.session;

import io.quorate.QuorateException;
import io.quorate.jdbc.protocol.Outcome;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.Sql;
import io.quorate.jdbc.protocol.SqlProtocolException;
import java.time.Duration;
import java.util.Collections;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One attempt to run a transaction on one master, from its first step. Nothing that the master says is trusted. */
final class Speculation {
    /** How long a master may be silent before it is asked whether it is alive, and how long it then has to say so. */
    private static final Duration SILENCE = Duration.ofSeconds(1);

    private static final Duration GRACE = Duration.ofSeconds(2);

    /** A probe queues behind a statement that is running. A replica's status does not, and it has this long. */
    private static final Duration STATUS_GRACE = Duration.ofSeconds(1);

    private final Database database;
    private final UUID transaction;
    private final UUID id = UUID.randomUUID();
    private final Masters.Choice master;
    private int held;

    /** The master gave no usable reply. */
    static final class MasterFailure extends Exception {
        final @Nullable QuorateException reported;

        MasterFailure(String reason, @Nullable QuorateException reported) {
            super(reason);
            this.reported = reported;
        }
    }

    Speculation(Database database, UUID transaction) {
        this.database = database;
        this.transaction = transaction;
        this.master = database.masters().choose();
    }

    UUID id() {
        return id;
    }

    Masters.Choice master() {
        return master;
    }

    /** Has the master catch up with the record and run a statement. The reply is one that the request allows. */
    Reply run(Transcript transcript, Sql sql, boolean mayUseSnapshot, Wait wait) throws MasterFailure {
        Request request = new Request.Speculate(
                transaction, id, database.position(), held, transcript.from(held), sql, mayUseSnapshot);
        byte[] bytes = await(database.direct(master.replica(), request, wait.remaining()), wait);
        try {
            Reply reply = Reply.decode(bytes);
            if (reply instanceof Reply.Answer answer && fits(sql, answer.outcome())) {
                held = transcript.size() + 1;
            } else if (reply instanceof Reply.Needs || (mayUseSnapshot && reply == Reply.Signal.NEEDS_SNAPSHOT)) {
                held = transcript.size();
            } else if (!(reply instanceof Reply.Conflict)
                    && reply != Reply.Signal.LOST
                    && reply != Reply.Signal.BEHIND) {
                throw new MasterFailure("its reply does not fit the request", null);
            }
            return reply;
        } catch (SqlProtocolException e) {
            throw new MasterFailure("its reply is malformed", null);
        }
    }

    /** Frees the master's locks. If the word is lost, the master frees them once they have been idle for long. */
    void abandon() {
        database.cleanUp(master.replica(), new Request.Abandon(id));
    }

    private byte[] await(CompletableFuture<byte[]> call, Wait wait) throws MasterFailure {
        while (!wait.await(call, wait.remaining(SILENCE)) && !wait.isOver()) {
            CompletableFuture<byte[]> probe = database.direct(master.replica(), new Request.Hello(), GRACE);
            boolean answered = wait.await(CompletableFuture.anyOf(call, probe), wait.remaining(GRACE))
                    && !probe.isCompletedExceptionally();
            if (!answered
                    && !call.isDone()
                    && !wait.isOver()
                    && !database.isUp(master.replica(), wait.remaining(STATUS_GRACE))) {
                break;
            }
        }
        if (!call.isDone()) {
            throw new MasterFailure("it does not answer", null);
        }
        QuorateException failure = Database.failureOf(call);
        if (failure != null) {
            throw new MasterFailure(
                    "a call to it ended in " + failure.getClass().getSimpleName(), failure);
        }
        return call.join();
    }

    private static boolean fits(Sql sql, Outcome outcome) {
        int sets = sql.parameterSets().size();
        if (outcome instanceof Outcome.Rows rows) {
            return sql.expected() != Sql.Expected.COUNT && isReadable(rows);
        }
        if (outcome instanceof Outcome.Counts counts) {
            Outcome.Failure failure = counts.failure();
            return sql.expected() != Sql.Expected.ROWS
                    && isReadable(counts.keys())
                    && (counts.counts().isEmpty() || Collections.min(counts.counts()) >= 0)
                    && (failure == null
                            ? counts.counts().size() == sets
                            : !counts.counts().isEmpty() && counts.counts().size() < sets && fits(sql, failure));
        }
        String state = ((Outcome.Failure) outcome).state();
        return !state.startsWith("08") && !state.startsWith("40");
    }

    private static boolean isReadable(Outcome.Rows rows) {
        return !rows.first().rows(rows.columns().size()).isEmpty()
                || rows.later().isEmpty();
    }
}
