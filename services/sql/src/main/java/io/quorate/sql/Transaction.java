package io.quorate.sql;

import io.quorate.jdbc.protocol.Outcome;
import io.quorate.jdbc.protocol.Sql;
import io.quorate.jdbc.protocol.SqlProtocolException;
import io.quorate.jdbc.protocol.TransactionStep;
import io.quorate.sql.engine.Blocked;
import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Memory;
import io.quorate.sql.engine.Semantics;
import io.quorate.sql.engine.Session;
import io.quorate.sql.engine.Unfinished;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayDeque;
import java.util.Deque;

/** An open transaction in a session: the same thing on the master that speculates and on a replica that replays. */
final class Transaction {
    private static final long MAX_STEPS = 2 * Context.STATEMENT_STEPS;
    private static final long SAVEPOINT_BYTES = 128;

    /** The record is not what happens here, so the transaction cannot commit. */
    static final class Mismatch extends RuntimeException {
        final String reason;

        Mismatch(String reason) {
            super(reason, null, false, false);
            this.reason = reason;
        }
    }

    private record Savepoint(int number, Session.Mark mark) {}

    private final Session session;
    private final Statements statements;
    private final Runner runner;
    private final Runnable requireAnyRight;
    private final GrantedDraws draws;
    private final Deque<Savepoint> savepoints = new ArrayDeque<>();
    private final Semantics semantics;
    private final Memory memory;
    private long spent;
    private boolean hasWritten;
    private int mostSavepoints;

    Transaction(
            Database database,
            Session session,
            Statements statements,
            String caller,
            Shelf.Place shelf,
            Semantics semantics) {
        this.semantics = semantics;
        this.memory = database.engine.memory();
        this.session = session;
        this.statements = statements;
        this.runner = new Runner(database, session, caller, shelf);
        this.requireAnyRight = () -> database.rights.of(caller).requireAny();
        this.draws = new GrantedDraws(database.counters);
    }

    static SqlError definitionInside() {
        return new SqlError("25001", "A definition cannot run inside a transaction.");
    }

    /** Takes the record's next step. If it throws {@link Blocked}, nothing of the step is left. */
    void replay(TransactionStep step) {
        try {
            if (step instanceof TransactionStep.Ran ran) {
                if (!run(ran.sql(), false).digest().equals(ran.digest())) {
                    throw new Mismatch("Another transaction changed what this statement saw: "
                            + SqlError.excerpt(ran.sql().text()));
                }
            } else if (step instanceof TransactionStep.Granted granted) {
                draws.add(Grant.decode(granted.grant()));
            } else if (step instanceof TransactionStep.Savepoint savepoint) {
                savepoints.push(new Savepoint(savepoint.number(), session.mark()));
                mostSavepoints = Math.max(mostSavepoints, savepoints.size());
            } else {
                rollBackTo(((TransactionStep.RollbackTo) step).number());
            }
        } catch (Wish.Unmet e) {
            throw new Mismatch("A statement now needs a time or values that the transaction had not reserved.");
        } catch (SqlProtocolException e) {
            throw new Mismatch("The transaction's record holds a grant that was never made.");
        }
    }

    /**
     * If it throws {@link Blocked}, {@link Wish.Unmet} or {@link Unfinished}, nothing of the statement is left, and it may run again.
     *
     * @param mayUseSnapshot whether to leave a long query unfinished, if the transaction has written nothing
     */
    Outcome run(Sql sql, boolean mayUseSnapshot) {
        Context context = new Context(
                draws, semantics.in(sql.zone()), memory.budget(), Math.min(Context.STATEMENT_STEPS, MAX_STEPS - spent));
        Runnable undraw = draws.begin(sql.parameterSets().size());
        Outcome outcome;
        try {
            requireAnyRight.run();
            context.spend(sql.text().length());
            if (!(statements.admit(sql.text(), context) instanceof Statements.OnRows admitted)) {
                throw definitionInside();
            }
            hasWritten |= Runner.writes(admitted.parsed());
            if (mayUseSnapshot && !hasWritten) {
                context.requireBrief();
            }
            outcome = runner.run(admitted.parsed(), sql, context);
        } catch (SqlError e) {
            outcome = e.failure();
        } catch (Blocked | Wish.Unmet | Unfinished e) {
            undraw.run();
            throw e;
        }
        spent += context.spent();
        return outcome;
    }

    /** After the whole record: a grant that nothing drew on may be a master's way to use a counter up. */
    void requireGrantsNeeded(boolean released) {
        if (draws.hasUnneeded()) {
            if (released) {
                draws.giveBack();
            }
            throw new Mismatch("The transaction had reserved values that none of its statements needs.");
        }
    }

    /** About the heap that it holds. */
    long heldBytes() {
        return session.heldBytes() + mostSavepoints * SAVEPOINT_BYTES;
    }

    void commit() {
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
