package io.quorate.sql;

import io.quorate.ServiceException;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.sql.engine.AgreedValueSource;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.QueryStoppedException;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.execution.ParsedStatementCache;
import io.quorate.sql.execution.ResultPageCache;
import io.quorate.sql.execution.StatementRunner;
import io.quorate.sql.reservation.GrantedValueSource;
import io.quorate.sql.reservation.ReservationRequest;
import io.quorate.sql.state.DatabaseState;
import io.quorate.sql.syntax.ParsedStatement;
import io.quorate.sql.syntax.SqlError;
import java.util.List;
import java.util.function.Supplier;

/**
 * Answers the requests that are not ordered: greetings, descriptions of statements, metadata and short queries. Each
 * replica answers from its committed state, and the client accepts a reply that a quorum has given.
 *
 * <p>These requests hold up ordered execution while they run, and the client orders one if the replies differ. So a
 * query that turns out to be long is stopped, and the driver is told to run it on a snapshot.
 */
final class UnorderedQueryHandler {
    private final DatabaseState database;
    private final EngineSession session;
    private final ParsedStatementCache statements;
    private final ResultPageCache pageCache;

    UnorderedQueryHandler(
            DatabaseState database, EngineSession session, ParsedStatementCache statements, ResultPageCache pageCache) {
        this.database = database;
        this.session = session;
        this.statements = statements;
        this.pageCache = pageCache;
    }

    SqlReply answer(SqlRequest request, String caller, StatementSemantics semantics, long budget) {
        Supplier<StatementContext> checking =
                () -> new StatementContext(AgreedValueSource.PLACEHOLDERS, semantics, budget);
        if (request instanceof SqlRequest.Hello) {
            return new SqlReply.Welcome(caller, database.engine.dialect());
        }
        try {
            if (request instanceof SqlRequest.Read read) {
                database.rights.of(caller).requireAny();
                AgreedValueSource withoutGrants = new GrantedValueSource(database.counters);
                return read(
                        read.sql(),
                        caller,
                        new StatementContext(
                                withoutGrants, semantics.in(read.sql().zone()), budget));
            }
            if (request instanceof SqlRequest.Describe describe) {
                database.rights.of(caller).requireAny();
                return describe(describe.text(), caller, checking.get());
            }
            if (request instanceof SqlRequest.Lookup lookup) {
                database.rights.of(caller).requireAny();
                MetadataLookup lookups = new MetadataLookup(
                        database.schema,
                        lookup,
                        view -> describe(view.selectAll(), checking.get()).columns(),
                        pageCache.of(caller));
                return new SqlReply.Answer(0, lookups.answer());
            }
        } catch (SqlError e) {
            return new SqlReply.Answer(0, e.failure());
        } finally {
            session.rollBack();
        }
        throw new ServiceException("This request cannot be a query.");
    }

    private SqlReply read(StatementCall sql, String caller, StatementContext context) {
        if (!(statements.admit(sql.text(), context) instanceof ParsedStatementCache.OnRows admitted)
                || StatementRunner.writes(admitted.parsed())) {
            return SqlReply.Signal.NEEDS_ORDER;
        }
        if (context.usesCurrentRules()) {
            context.requireBrief();
        }
        try {
            StatementOutcome outcome = new StatementRunner(database, session, caller, pageCache.of(caller))
                    .run(admitted.parsed(), sql, context);
            return new SqlReply.Answer(0, outcome);
        } catch (ReservationRequest.Needed | QueryStoppedException e) {
            return context.usesCurrentRules() ? SqlReply.Signal.NEEDS_SNAPSHOT : SqlReply.Signal.NEEDS_ORDER;
        }
    }

    private SqlReply describe(String text, String caller, StatementContext context) {
        if (!(statements.admit(text, context) instanceof ParsedStatementCache.OnRows admitted)) {
            database.rights.of(caller).requireSchema();
            return new SqlReply.Description(List.of(), List.of());
        }
        return describe(admitted.parsed(), context);
    }

    private SqlReply.Description describe(ParsedStatement parsed, StatementContext context) {
        try (EngineSession.Prepared prepared =
                session.prepare(parsed, List.of(), List.of(), database.schema, context)) {
            return prepared.describe();
        }
    }
}
