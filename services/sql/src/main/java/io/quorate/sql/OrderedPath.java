package io.quorate.sql;

import io.quorate.Command;
import io.quorate.ServiceException;
import io.quorate.jdbc.protocol.Outcome;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.Sql;
import io.quorate.jdbc.protocol.TransactionStep;
import io.quorate.sql.engine.Blocked;
import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Draws;
import io.quorate.sql.engine.Semantics;
import io.quorate.sql.engine.Session;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Executes the ordered requests: an auto-commit statement or definition, a reservation, a commit, or the opening of a
 * snapshot.
 *
 * <p>Every replica must compute the same reply, although only the master has speculative transactions. So a request
 * never waits for one or fails because of one. If a speculation holds a lock that is needed, it is dropped and the
 * request runs again.
 */
final class OrderedPath {
    private final Database database;
    private final Session session;
    private final Statements statements;
    private final Speculations speculations;
    private final Snapshots snapshots;
    private final Shelf shelf;

    OrderedPath(
            Database database,
            Session session,
            Statements statements,
            Speculations speculations,
            Snapshots snapshots,
            Shelf shelf) {
        this.snapshots = snapshots;
        this.database = database;
        this.session = session;
        this.statements = statements;
        this.speculations = speculations;
        this.shelf = shelf;
    }

    Reply execute(Request request, Command command, Semantics semantics) {
        try {
            if (request instanceof Request.Execute execute) {
                return new Reply.Answer(
                        command.position(),
                        execute(
                                execute.sql(),
                                command,
                                semantics.in(execute.sql().zone())));
            }
            if (request instanceof Request.Reserve reserve) {
                return reserve(reserve, command, semantics);
            }
            if (request instanceof Request.Commit commit) {
                return commit(commit, command, semantics);
            }
            if (request instanceof Request.OpenSnapshot open) {
                return open(open, command);
            }
        } catch (SqlError e) {
            return new Reply.Answer(command.position(), e.failure());
        } catch (Transaction.Mismatch e) {
            return new Reply.Conflict(command.position(), e.reason);
        }
        throw new ServiceException("This request cannot be ordered.");
    }

    private Outcome execute(Sql sql, Command command, Semantics semantics) {
        database.rights.of(command.caller()).requireAny();
        Statements.Admitted admitted = admit(sql.text(), command, semantics);
        Seed seed = Seed.of(command);
        if (admitted instanceof Statements.Definition definition) {
            return define(definition, sql, seed, command.caller(), semantics);
        }
        Runner runner = new Runner(database, session, command.caller(), shelf.of(command.caller()));
        return unblocked(() -> {
            OrderedDraws draws = new OrderedDraws(seed, database.counters);
            Outcome outcome = runner.run(
                    ((Statements.OnRows) admitted).parsed(),
                    sql,
                    new Context(draws, semantics, command.memoryBudget()));
            session.commit();
            draws.keep();
            return outcome;
        });
    }

    private Outcome define(Statements.Definition definition, Sql sql, Seed seed, String caller, Semantics semantics) {
        Runner.requireFits(sql, false, true, 0);
        if (sql.parameterSets().size() > 1) {
            throw SqlError.refused("A definition in a prepared batch");
        }
        database.rights.of(caller).requireSchema();
        Migration migration = new Migration(database, snapshots, definition.change(), semantics);
        speculations.evictAll();
        if (migration.disturbsSnapshots()) {
            snapshots.suspend();
        }
        try {
            migration.apply(seed, session);
        } finally {
            snapshots.resume();
        }
        return new Outcome.Counts(List.of(0L), Outcome.Rows.NONE, null);
    }

    private Statements.Admitted admit(String text, Command command, Semantics semantics) {
        return statements.admit(text, new Context(Draws.PLACEHOLDERS, semantics, command.memoryBudget()));
    }

    private Reply open(Request.OpenSnapshot open, Command command) {
        database.rights.of(command.caller()).requireAny();
        Seed seed = Seed.of(command);
        UUID token = new UUID(command.random().nextLong(), command.random().nextLong());
        snapshots.open(command, open.snapshot(), token);
        return new Reply.Opened(command.position(), token, new Grant(seed, "", 0, 0, 0).encode());
    }

    private Reply reserve(Request.Reserve reserve, Command command, Semantics semantics) {
        Wish wish = Wish.decode(reserve.wish());
        database.rights.of(command.caller()).requireAny();
        if (!wish.counter().isEmpty()) {
            database.rights.of(command.caller()).requireWrite();
        }
        if (!(admit(reserve.text(), command, semantics) instanceof Statements.OnRows admitted)) {
            throw new ServiceException("A definition reserves nothing.");
        }
        Wish bounded = Appetite.admit(wish, reserve, admitted.parsed(), database.schema);
        return new Reply.Reserved(
                command.position(),
                database.reservations.grant(command, reserve.transaction(), bounded, database.counters));
    }

    /**
     * Replays a transaction's transcript, and commits it if every statement gives the outcome that the driver recorded.
     */
    private Reply commit(Request.Commit commit, Command command, Semantics semantics) {
        String caller = command.caller();
        speculations.end(caller, commit.speculation());
        List<byte[]> grants = new ArrayList<>();
        for (TransactionStep step : commit.steps()) {
            if (step instanceof TransactionStep.Granted granted) {
                grants.add(granted.grant());
            }
        }
        if (!database.reservations.hold(caller, commit.transaction(), grants, command.time())) {
            throw new Transaction.Mismatch("What the transaction had reserved has expired, or a definition voided it.");
        }
        if (commit.keep()) {
            database.reservations.release(caller, commit.transaction(), grants);
        }
        return unblocked(() -> {
            Transaction transaction =
                    new Transaction(database, session, statements, caller, Shelf.Place.NOWHERE, semantics);
            session.foresee(() -> coming(commit, semantics), database.schema);
            commit.steps().forEach(transaction::replay);
            transaction.requireGrantsNeeded(commit.keep());
            if (commit.keep()) {
                transaction.commit();
            }
            return new Reply.Committed(command.position());
        });
    }

    private List<Session.Coming> coming(Request.Commit commit, Semantics semantics) {
        List<Session.Coming> coming = new ArrayList<>();
        for (TransactionStep step : commit.steps()) {
            if (step instanceof TransactionStep.Ran ran && coming.size() < Runner.MOST_FORESEEN) {
                statements
                        .recall(ran.sql().text())
                        .ifPresent(parsed -> Runner.coming(
                                        parsed,
                                        ran.sql(),
                                        semantics.in(ran.sql().zone()))
                                .forEach(coming::add));
            }
        }
        return coming;
    }

    /**
     * Runs a transaction, and starts it again each time it meets a lock, after dropping the speculations that hold the
     * lock. Whatever it does not commit is rolled back.
     */
    private <T> T unblocked(Supplier<T> transaction) {
        while (true) {
            try {
                return transaction.get();
            } catch (Blocked e) {
                speculations.evict(e.holders());
            } finally {
                session.rollBack();
            }
        }
    }
}
