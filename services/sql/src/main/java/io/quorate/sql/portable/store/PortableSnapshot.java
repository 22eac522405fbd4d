package io.quorate.sql.portable.store;

import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.EngineSnapshot;
import io.quorate.sql.engine.QueryStoppedException;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.portable.store.database.DatabaseConnection;
import io.quorate.sql.portable.store.database.DatabaseConnectionPool;
import io.quorate.sql.portable.store.database.ResultSizeBound;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.store.h2.PortableTableEngine;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.syntax.ParsedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A snapshot of the portable dialect: a read-only transaction of the database, with the sizes that the tables had when
 * it began. Queries are charged by those sizes, so that every replica charges them alike whenever it runs them.
 */
final class PortableSnapshot implements EngineSnapshot, VisibleRows {
    private static final Logger LOG = LoggerFactory.getLogger(PortableSnapshot.class);

    /** A table as it was at one commit. */
    record Size(StoredTable table, long rows, long bytes, int[] longest) {
        Size(StoredTable table) {
            this(
                    table,
                    table.rows,
                    table.bytes,
                    IntStream.of(table.all()).map(table.lengths::longest).toArray());
        }
    }

    private final DatabaseConnectionPool pool;
    private final DatabaseConnection databaseConnection;
    private final PlanCache plans;
    private final Map<String, Size> sizes;
    private final boolean inHeap;
    private boolean usable = true;

    PortableSnapshot(
            DatabaseConnectionPool pool,
            DatabaseConnection databaseConnection,
            PlanCache plans,
            Map<String, Size> sizes,
            boolean inHeap) {
        this.pool = pool;
        this.databaseConnection = databaseConnection;
        this.plans = plans;
        this.sizes = sizes;
        this.inHeap = inHeap;
    }

    @Override
    public EngineSession.Query prepare(
            ParsedStatement parsed, List<@Nullable Object> known, DatabaseSchema schema, StatementContext context) {
        return new EngineSession.Query() {
            @Override
            public void query(
                    List<@Nullable Object> parameters,
                    long maxRows,
                    Function<List<ResultColumn>, Consumer<@Nullable Object[]>> result) {
                PlanCache.PlanWithArguments run =
                        ClientQueries.plan(plans, parsed, parameters, maxRows, schema, context);
                Consumer<@Nullable Object[]> rows = ClientQueries.rows(run.plan(), result, context);
                ResultSizeBound resultSize = QueryAdmission.admit(run, PortableSnapshot.this, context);
                PortableSnapshot.this.query(run.statement(), run.plan().types(), resultSize, rows);
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void query(
            SqlWithValues query,
            List<PortableType> columns,
            ResultSizeBound resultSize,
            Consumer<@Nullable Object[]> rows) {
        if (!usable) {
            throw new QueryStoppedException();
        }
        PortableTableEngine.setReadsSnapshot(true);
        try {
            databaseConnection.query(query, columns, resultSize, rows);
        } catch (SQLException e) {
            resume();
            pool.requireProvoked(e);
            throw DatabaseConnectionPool.provoked(e);
        } finally {
            PortableTableEngine.setReadsSnapshot(false);
            releaseLocks();
        }
    }

    @Override
    public void interrupt() {
        try {
            databaseConnection.cancel();
        } catch (SQLException | RuntimeException e) {
            // HSQLDB throws an unchecked exception if the query ends meanwhile. The caller may be an ordered command,
            // whose result must not depend on this replica's timing.
            LOG.debug("A query of the database was not cancelled", e);
        }
    }

    @Override
    public void close() {
        pool.closeSnapshot(databaseConnection, usable);
    }

    @Override
    public StoredTable table(String name) {
        return size(name).table();
    }

    @Override
    public long rows(StoredTable table) {
        return size(table.table.name()).rows();
    }

    @Override
    public long bytes(StoredTable table) {
        return size(table.table.name()).bytes();
    }

    @Override
    public int longest(StoredTable table, int column) {
        return size(table.table.name()).longest()[column];
    }

    @Override
    public boolean areInHeap() {
        return inHeap;
    }

    /** Does nothing, since a snapshot has no changes. */
    @Override
    public void flushChanges(StoredTable table, List<@Nullable Object> start) {}

    private Size size(String table) {
        return Objects.requireNonNull(sizes.get(table));
    }

    private void releaseLocks() {
        try {
            pool.vendor.releaseSnapshotLocks(databaseConnection.connection());
        } catch (SQLException e) {
            usable = false;
        }
    }

    private void resume() {
        try {
            usable = pool.vendor.resumeSnapshot(databaseConnection.connection());
        } catch (SQLException e) {
            usable = false;
        }
    }
}
