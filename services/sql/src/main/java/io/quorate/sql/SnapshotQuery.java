package io.quorate.sql;

import io.quorate.DirectCall;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.Sql;
import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Draws;
import io.quorate.sql.engine.Semantics;
import io.quorate.sql.engine.Snapshot;
import io.quorate.sql.engine.Unfinished;
import io.quorate.sql.syntax.Parsed;
import io.quorate.sql.syntax.SqlError;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One query on a snapshot. It is created on the service's thread and copies what it needs, so it can then run on
 * another thread while ordered commands change the state.
 */
final class SnapshotQuery {
    /** Ends a statement that only a master can run. */
    private static final class NeedsMaster extends RuntimeException {
        NeedsMaster() {
            super(null, null, false, false);
        }
    }

    /**
     * Each statement has its own range of this many random numbers, which is more than its limit on work lets it use.
     */
    private static final long RANDOMS_PER_STATEMENT = 1L << 32;

    final DirectCall call;
    final Request.ReadSnapshot request;

    /**
     * The caller's rights when the query arrived. They are looked up for each query, so that revoking them also applies
     * to open snapshots.
     */
    private final CallerRights rights;

    private final @Nullable Seed seed;
    private final Statements statements;
    private final Shelf.Place shelf;

    SnapshotQuery(
            DirectCall call,
            Request.ReadSnapshot request,
            CallerRights rights,
            Statements statements,
            Shelf.Place shelf) {
        this.call = call;
        this.request = request;
        this.rights = rights;
        this.seed = request.grant().length == 0
                ? null
                : Grant.decode(request.grant()).seed();
        this.statements = statements;
        this.shelf = shelf;
    }

    Context newContext(long budget) {
        return new Context(new SeededDraws(), Semantics.CURRENT.in(request.sql().zone()), budget);
    }

    /** Runs the query and returns its reply. Throws {@link Unfinished} if the context is stopped. */
    Reply run(Snapshot rows, SnapshotSchema schema, Context context) {
        Sql sql = request.sql();
        try {
            rights.requireAny();
            if (!(statements.admit(sql.text(), context) instanceof Statements.OnRows admitted)) {
                throw Transaction.definitionInside();
            }
            Parsed parsed = admitted.parsed();
            if (Runner.writes(parsed) && !sql.readOnly()) {
                return Reply.Signal.NEEDS_ORDER;
            }
            Runner.admit(parsed, sql, rights, context);
            return new Reply.Answer(
                    0,
                    Runner.query(
                            sql,
                            parameters -> rows.prepare(parsed, parameters, schema.readable(), context),
                            shelf,
                            context));
        } catch (SqlError e) {
            return schema.isForLostTable(e) ? Reply.Signal.LOST : new Reply.Answer(0, e.failure());
        } catch (Wish.Unmet e) {
            return new Reply.Needs(e.wish.encode());
        } catch (NeedsMaster e) {
            return Reply.Signal.NEEDS_ORDER;
        }
    }

    private final class SeededDraws implements Draws {
        private long randoms = RANDOMS_PER_STATEMENT * request.statement();

        @Override
        public Instant time() {
            return seed().time();
        }

        @Override
        public long random() {
            if (request.mayBeReplayed()) {
                throw new NeedsMaster();
            }
            return seed().random(randoms++);
        }

        @Override
        public long next(String counter) {
            throw new NeedsMaster();
        }

        private Seed seed() {
            if (seed == null) {
                throw new Wish.Unmet(Wish.SEED);
            }
            return seed;
        }
    }
}
