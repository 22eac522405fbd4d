package io.quorate.sql.execution;

import io.quorate.jdbc.protocol.SqlProtocolException;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.jdbc.protocol.TransactionStep;
import io.quorate.sql.engine.DatabaseMemory;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.LockConflictException;
import io.quorate.sql.engine.QueryStoppedException;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.reservation.GrantedValueSource;
import io.quorate.sql.reservation.ReservationGrant;
import io.quorate.sql.reservation.ReservationRequest;
import io.quorate.sql.state.DatabaseState;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Executes the statements and savepoints of one transaction in an engine's session, and checks each replayed statement against the digest
 * in the driver's transcript.
 *
 * <p>The master uses this class to speculate, and every replica uses it to replay the transaction at commit. A
 * transaction commits only if the replay gives the outcomes that the application saw, so neither a lying master nor a
 * concurrent transaction can cause a wrong commit.
 */
public final class ReplayableTransaction {
    /** The most work that a whole transaction may do, in the steps that {@link StatementContext} counts. */
    private static final long MAX_STEPS = 2 * StatementContext.STATEMENT_STEPS;

    private static final long SAVEPOINT_BYTES = 128;

    /** The replay differs from the transcript, so the transaction cannot commit. */
    public static final class Mismatch extends RuntimeException {
        public final String reason;

        public Mismatch(String reason) {
            super(reason, null, false, false);
            this.reason = reason;
        }
    }

    private record Savepoint(int number, EngineSession.Mark mark) {}

    private final EngineSession session;
    private final ParsedStatementCache statements;
    private final StatementRunner runner;
    private final Runnable requireAnyRight;
    private final GrantedValueSource draws;
    private final Deque<Savepoint> savepoints = new ArrayDeque<>();
    private final StatementSemantics semantics;
    private final DatabaseMemory memory;
    private long spent;
    private boolean hasWritten;
    private int mostSavepoints;

    public ReplayableTransaction(
            DatabaseState database,
            EngineSession session,
            ParsedStatementCache statements,
            String caller,
            ResultPageCache.PageSink pageSink,
            StatementSemantics semantics) {
        this.semantics = semantics;
        this.memory = database.engine.memory();
        this.session = session;
        this.statements = statements;
        this.runner = new StatementRunner(database, session, caller, pageSink);
        this.requireAnyRight = () -> database.rights.of(caller).requireAny();
        this.draws = new GrantedValueSource(database.counters);
    }

    public static SqlError definitionInside() {
        return new SqlError("25001", "A definition cannot run inside a transaction.");
    }

    /** Executes the next step of the transcript. If it throws {@link LockConflictException}, the step has had no effect. */
    public void replay(TransactionStep step) {
        try {
            if (step instanceof TransactionStep.Ran ran) {
                if (!run(ran.sql(), false).digest().equals(ran.digest())) {
                    throw new Mismatch("Another transaction changed what this statement saw: "
                            + SqlError.excerpt(ran.sql().text()));
                }
            } else if (step instanceof TransactionStep.Granted granted) {
                draws.add(ReservationGrant.decode(granted.grant()));
            } else if (step instanceof TransactionStep.Savepoint savepoint) {
                savepoints.push(new Savepoint(savepoint.number(), session.mark()));
                mostSavepoints = Math.max(mostSavepoints, savepoints.size());
            } else {
                rollBackTo(((TransactionStep.RollbackTo) step).number());
            }
        } catch (ReservationRequest.Needed e) {
            throw new Mismatch("A statement now needs a time or values that the transaction had not reserved.");
        } catch (SqlProtocolException e) {
            throw new Mismatch("The transaction's record holds a grant that was never made.");
        }
    }

    /**
     * Runs a statement. If it throws {@link LockConflictException}, {@link ReservationRequest.Needed} or {@link QueryStoppedException}, the statement has had
     * no effect, and may be run again.
     *
     * @param mayUseSnapshot whether to stop a long query, so that it can move to a snapshot, if the transaction has
     *     written nothing
     */
    StatementOutcome run(StatementCall sql, boolean mayUseSnapshot) {
        StatementContext context = new StatementContext(
                draws,
                semantics.in(sql.zone()),
                memory.budget(),
                Math.min(StatementContext.STATEMENT_STEPS, MAX_STEPS - spent));
        Runnable undraw = draws.begin(sql.parameterSets().size());
        StatementOutcome outcome;
        try {
            requireAnyRight.run();
            context.spend(sql.text().length());
            if (!(statements.admit(sql.text(), context) instanceof ParsedStatementCache.OnRows admitted)) {
                throw definitionInside();
            }
            hasWritten |= StatementRunner.writes(admitted.parsed());
            if (mayUseSnapshot && !hasWritten) {
                context.requireBrief();
            }
            outcome = runner.run(admitted.parsed(), sql, context);
        } catch (SqlError e) {
            outcome = e.failure();
        } catch (LockConflictException | ReservationRequest.Needed | QueryStoppedException e) {
            undraw.run();
            throw e;
        }
        spent += context.spent();
        return outcome;
    }

    /**
     * Checks, after the last step, that every grant was needed. Otherwise a lying master could use up a sequence by
     * asking for values that no statement takes.
     *
     * @param released whether the grants have been released, so that their values can go back to the counters
     */
    public void requireGrantsNeeded(boolean released) {
        if (draws.hasUnneeded()) {
            if (released) {
                draws.giveBack();
            }
            throw new Mismatch("The transaction had reserved values that none of its statements needs.");
        }
    }

    /** Estimates the heap that the transaction holds. */
    long heldBytes() {
        return session.heldBytes() + mostSavepoints * SAVEPOINT_BYTES;
    }

    public void commit() {
        session.commit();
        draws.giveBack();
    }

    private void rollBackTo(int number) {
        while (!savepoints.isEmpty() && savepoints.element().number() != number) {
            savepoints.pop();
        }
        if (savepoints.isEmpty()) {
            throw new Mismatch("The transaction's record goes back to a savepoint that is not set.");
        }
        savepoints.element().mark().rollBack();
    }
}
