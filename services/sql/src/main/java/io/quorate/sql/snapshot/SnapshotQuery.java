package io.quorate.sql.snapshot;

import io.quorate.DirectCall;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.sql.engine.AgreedValueSource;
import io.quorate.sql.engine.EngineSnapshot;
import io.quorate.sql.engine.QueryStoppedException;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.execution.ParsedStatementCache;
import io.quorate.sql.execution.ReplayableTransaction;
import io.quorate.sql.execution.ResultPageCache;
import io.quorate.sql.execution.StatementRunner;
import io.quorate.sql.reservation.ReservationGrant;
import io.quorate.sql.reservation.ReservationRequest;
import io.quorate.sql.reservation.TimeAndRandomSeed;
import io.quorate.sql.state.CallerRights;
import io.quorate.sql.syntax.ParsedStatement;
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
    final SqlRequest.ReadSnapshot request;

    /**
     * The caller's rights when the query arrived. They are looked up for each query, so that revoking them also applies
     * to open snapshots.
     */
    private final CallerRights rights;

    private final @Nullable TimeAndRandomSeed seed;
    private final ParsedStatementCache statements;
    private final ResultPageCache.PageSink pageSink;

    SnapshotQuery(
            DirectCall call,
            SqlRequest.ReadSnapshot request,
            CallerRights rights,
            ParsedStatementCache statements,
            ResultPageCache.PageSink pageSink) {
        this.call = call;
        this.request = request;
        this.rights = rights;
        this.seed = request.grant().length == 0
                ? null
                : ReservationGrant.decode(request.grant()).seed();
        this.statements = statements;
        this.pageSink = pageSink;
    }

    StatementContext newContext(long budget) {
        return new StatementContext(
                new SeededDraws(), StatementSemantics.CURRENT.in(request.sql().zone()), budget);
    }

    /** Runs the query and returns its reply. Throws {@link QueryStoppedException} if the context is stopped. */
    SqlReply run(EngineSnapshot rows, SnapshotSchema schema, StatementContext context) {
        StatementCall sql = request.sql();
        try {
            rights.requireAny();
            if (!(statements.admit(sql.text(), context) instanceof ParsedStatementCache.OnRows admitted)) {
                throw ReplayableTransaction.definitionInside();
            }
            ParsedStatement parsed = admitted.parsed();
            if (StatementRunner.writes(parsed) && !sql.readOnly()) {
                return SqlReply.Signal.NEEDS_ORDER;
            }
            StatementRunner.admit(parsed, sql, rights, context);
            return new SqlReply.Answer(
                    0,
                    StatementRunner.query(
                            sql,
                            parameters -> rows.prepare(parsed, parameters, schema.readable(), context),
                            pageSink,
                            context));
        } catch (SqlError e) {
            return schema.isForLostTable(e) ? SqlReply.Signal.LOST : new SqlReply.Answer(0, e.failure());
        } catch (ReservationRequest.Needed e) {
            return new SqlReply.NeedsReservation(e.wanted.encode());
        } catch (NeedsMaster e) {
            return SqlReply.Signal.NEEDS_ORDER;
        }
    }

    private final class SeededDraws implements AgreedValueSource {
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

        private TimeAndRandomSeed seed() {
            if (seed == null) {
                throw new ReservationRequest.Needed(ReservationRequest.SEED);
            }
            return seed;
        }
    }
}
