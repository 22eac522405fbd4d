package io.quorate.sql;

import io.quorate.ServiceException;
import io.quorate.jdbc.protocol.Outcome;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.Sql;
import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Draws;
import io.quorate.sql.engine.Semantics;
import io.quorate.sql.engine.Session;
import io.quorate.sql.engine.Unfinished;
import io.quorate.sql.syntax.Parsed;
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
final class ReadPath {
    private final Database database;
    private final Session session;
    private final Statements statements;
    private final Shelf shelf;

    ReadPath(Database database, Session session, Statements statements, Shelf shelf) {
        this.database = database;
        this.session = session;
        this.statements = statements;
        this.shelf = shelf;
    }

    Reply answer(Request request, String caller, Semantics semantics, long budget) {
        Supplier<Context> checking = () -> new Context(Draws.PLACEHOLDERS, semantics, budget);
        if (request instanceof Request.Hello) {
            return new Reply.Welcome(caller, database.engine.dialect());
        }
        try {
            if (request instanceof Request.Read read) {
                database.rights.of(caller).requireAny();
                Draws withoutGrants = new GrantedDraws(database.counters);
                return read(
                        read.sql(),
                        caller,
                        new Context(withoutGrants, semantics.in(read.sql().zone()), budget));
            }
            if (request instanceof Request.Describe describe) {
                database.rights.of(caller).requireAny();
                return describe(describe.text(), caller, checking.get());
            }
            if (request instanceof Request.Lookup lookup) {
                database.rights.of(caller).requireAny();
                Lookups lookups = new Lookups(
                        database.schema,
                        lookup,
                        view -> describe(view.selectAll(), checking.get()).columns(),
                        shelf.of(caller));
                return new Reply.Answer(0, lookups.answer());
            }
        } catch (SqlError e) {
            return new Reply.Answer(0, e.failure());
        } finally {
            session.rollBack();
        }
        throw new ServiceException("This request cannot be a query.");
    }

    private Reply read(Sql sql, String caller, Context context) {
        if (!(statements.admit(sql.text(), context) instanceof Statements.OnRows admitted)
                || Runner.writes(admitted.parsed())) {
            return Reply.Signal.NEEDS_ORDER;
        }
        if (context.isCorrected()) {
            context.requireBrief();
        }
        try {
            Outcome outcome =
                    new Runner(database, session, caller, shelf.of(caller)).run(admitted.parsed(), sql, context);
            return new Reply.Answer(0, outcome);
        } catch (Wish.Unmet | Unfinished e) {
            return context.isCorrected() ? Reply.Signal.NEEDS_SNAPSHOT : Reply.Signal.NEEDS_ORDER;
        }
    }

    private Reply describe(String text, String caller, Context context) {
        if (!(statements.admit(text, context) instanceof Statements.OnRows admitted)) {
            database.rights.of(caller).requireSchema();
            return new Reply.Description(List.of(), List.of());
        }
        return describe(admitted.parsed(), context);
    }

    private Reply.Description describe(Parsed parsed, Context context) {
        try (Session.Prepared prepared = session.prepare(parsed, List.of(), List.of(), database.schema, context)) {
            return prepared.describe();
        }
    }
}
