package io.quorate.sql;

import io.quorate.Command;
import io.quorate.ServiceException;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.jdbc.protocol.TransactionStep;
import io.quorate.sql.engine.AgreedValueSource;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.LockConflictException;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.execution.ParsedStatementCache;
import io.quorate.sql.execution.ReplayableTransaction;
import io.quorate.sql.execution.ResultPageCache;
import io.quorate.sql.execution.SpeculativeTransactions;
import io.quorate.sql.execution.StatementRunner;
import io.quorate.sql.reservation.AutoCommitValueSource;
import io.quorate.sql.reservation.ReservationGrant;
import io.quorate.sql.reservation.ReservationLimit;
import io.quorate.sql.reservation.ReservationRequest;
import io.quorate.sql.reservation.TimeAndRandomSeed;
import io.quorate.sql.snapshot.SnapshotRegistry;
import io.quorate.sql.state.DatabaseState;
import io.quorate.sql.state.SchemaMigration;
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
final class OrderedRequestHandler {
    private final DatabaseState database;
    private final EngineSession session;
    private final ParsedStatementCache statements;
    private final SpeculativeTransactions speculations;
    private final SnapshotRegistry snapshots;
    private final ResultPageCache pageCache;

    OrderedRequestHandler(
            DatabaseState database,
            EngineSession session,
            ParsedStatementCache statements,
            SpeculativeTransactions speculations,
            SnapshotRegistry snapshots,
            ResultPageCache pageCache) {
        this.snapshots = snapshots;
        this.database = database;
        this.session = session;
        this.statements = statements;
        this.speculations = speculations;
        this.pageCache = pageCache;
    }

    SqlReply execute(SqlRequest request, Command command, StatementSemantics semantics) {
        try {
            if (request instanceof SqlRequest.Execute execute) {
                return new SqlReply.Answer(
                        command.position(),
                        execute(
                                execute.sql(),
                                command,
                                semantics.in(execute.sql().zone())));
            }
            if (request instanceof SqlRequest.Reserve reserve) {
                return reserve(reserve, command, semantics);
            }
            if (request instanceof SqlRequest.Commit commit) {
                return commit(commit, command, semantics);
            }
            if (request instanceof SqlRequest.OpenSnapshot open) {
                return open(open, command);
            }
        } catch (SqlError e) {
            return new SqlReply.Answer(command.position(), e.failure());
        } catch (ReplayableTransaction.Mismatch e) {
            return new SqlReply.Conflict(command.position(), e.reason);
        }
        throw new ServiceException("This request cannot be ordered.");
    }

    private StatementOutcome execute(StatementCall sql, Command command, StatementSemantics semantics) {
        database.rights.of(command.caller()).requireAny();
        ParsedStatementCache.Admitted admitted = admit(sql.text(), command, semantics);
        TimeAndRandomSeed seed = TimeAndRandomSeed.of(command);
        if (admitted instanceof ParsedStatementCache.Definition definition) {
            return define(definition, sql, seed, command.caller(), semantics);
        }
        StatementRunner runner =
                new StatementRunner(database, session, command.caller(), pageCache.of(command.caller()));
        return runEvictingLockHolders(() -> {
            AutoCommitValueSource draws = new AutoCommitValueSource(seed, database.counters);
            StatementOutcome outcome = runner.run(
                    ((ParsedStatementCache.OnRows) admitted).parsed(),
                    sql,
                    new StatementContext(draws, semantics, command.memoryBudget()));
            session.commit();
            draws.keep();
            return outcome;
        });
    }

    private StatementOutcome define(
            ParsedStatementCache.Definition definition,
            StatementCall sql,
            TimeAndRandomSeed seed,
            String caller,
            StatementSemantics semantics) {
        StatementRunner.requireFits(sql, false, true, 0);
        if (sql.parameterSets().size() > 1) {
            throw SqlError.refused("A definition in a prepared batch");
        }
        database.rights.of(caller).requireSchema();
        SchemaMigration migration = new SchemaMigration(database, snapshots, definition.change(), semantics);
        speculations.evictAll();
        if (migration.disturbsSnapshots()) {
            snapshots.suspend();
        }
        try {
            migration.apply(seed, session);
        } finally {
            snapshots.resume();
        }
        return new StatementOutcome.Counts(List.of(0L), StatementOutcome.Rows.NONE, null);
    }

    private ParsedStatementCache.Admitted admit(String text, Command command, StatementSemantics semantics) {
        return statements.admit(
                text, new StatementContext(AgreedValueSource.PLACEHOLDERS, semantics, command.memoryBudget()));
    }

    private SqlReply open(SqlRequest.OpenSnapshot open, Command command) {
        database.rights.of(command.caller()).requireAny();
        TimeAndRandomSeed seed = TimeAndRandomSeed.of(command);
        UUID token = new UUID(command.random().nextLong(), command.random().nextLong());
        snapshots.open(command, open.snapshot(), token);
        return new SqlReply.Opened(command.position(), token, new ReservationGrant(seed, "", 0, 0, 0).encode());
    }

    private SqlReply reserve(SqlRequest.Reserve reserve, Command command, StatementSemantics semantics) {
        ReservationRequest wanted = ReservationRequest.decode(reserve.wish());
        database.rights.of(command.caller()).requireAny();
        if (!wanted.counter().isEmpty()) {
            database.rights.of(command.caller()).requireWrite();
        }
        if (!(admit(reserve.text(), command, semantics) instanceof ParsedStatementCache.OnRows admitted)) {
            throw new ServiceException("A definition reserves nothing.");
        }
        ReservationRequest bounded = ReservationLimit.admit(wanted, reserve, admitted.parsed(), database.schema);
        return new SqlReply.Reserved(
                command.position(),
                database.reservations.grant(command, reserve.transaction(), bounded, database.counters));
    }

    /**
     * Replays a transaction's transcript, and commits it if every statement gives the outcome that the driver recorded.
     */
    private SqlReply commit(SqlRequest.Commit commit, Command command, StatementSemantics semantics) {
        String caller = command.caller();
        speculations.end(caller, commit.speculation());
        List<byte[]> grants = new ArrayList<>();
        for (TransactionStep step : commit.steps()) {
            if (step instanceof TransactionStep.Granted granted) {
                grants.add(granted.grant());
            }
        }
        if (!database.reservations.areValid(caller, commit.transaction(), grants, command.time())) {
            throw new ReplayableTransaction.Mismatch(
                    "What the transaction had reserved has expired, or a definition voided it.");
        }
        if (commit.keep()) {
            database.reservations.release(caller, commit.transaction(), grants);
        }
        return runEvictingLockHolders(() -> {
            ReplayableTransaction transaction = new ReplayableTransaction(
                    database, session, statements, caller, ResultPageCache.PageSink.NOWHERE, semantics);
            session.hintUpcoming(() -> coming(commit, semantics), database.schema);
            commit.steps().forEach(transaction::replay);
            transaction.requireGrantsNeeded(commit.keep());
            if (commit.keep()) {
                transaction.commit();
            }
            return new SqlReply.Committed(command.position());
        });
    }

    private List<EngineSession.UpcomingStatement> coming(SqlRequest.Commit commit, StatementSemantics semantics) {
        List<EngineSession.UpcomingStatement> coming = new ArrayList<>();
        for (TransactionStep step : commit.steps()) {
            if (step instanceof TransactionStep.Ran ran && coming.size() < StatementRunner.MAX_UPCOMING) {
                statements
                        .recall(ran.sql().text())
                        .ifPresent(parsed -> StatementRunner.upcoming(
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
    private <T> T runEvictingLockHolders(Supplier<T> transaction) {
        while (true) {
            try {
                return transaction.get();
            } catch (LockConflictException e) {
                speculations.evict(e.holders());
            } finally {
                session.rollBack();
            }
        }
    }
}
