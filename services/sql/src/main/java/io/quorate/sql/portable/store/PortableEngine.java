package io.quorate.sql.portable.store;

import io.quorate.sql.engine.DatabaseMemory;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.EngineSnapshot;
import io.quorate.sql.engine.SqlEngine;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.portable.store.database.DatabaseConnection;
import io.quorate.sql.portable.store.database.DatabaseConnectionPool;
import io.quorate.sql.portable.store.database.ResultSizeBound;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.store.h2.CommittedRowReader;
import io.quorate.sql.portable.store.vendor.DatabaseLocation;
import io.quorate.sql.portable.translate.dialect.DatabaseNames;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.InPlaceAlteration;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.syntax.SqlError;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The engine of the portable dialect: a replica's tables in H2, HSQLDB or PostgreSQL. It holds what all sessions share,
 * which is the tables with their sizes, the row locks, the cached plans and the connections.
 *
 * <p>The replica's log and checkpoints are the truth, and the database is only a working copy. The engine starts with
 * no tables, though a restore may reuse the rows that an earlier run left after comparing them with the checkpoint.
 */
public final class PortableEngine implements SqlEngine {
    public static final String DIALECT = "portable";

    private static final int LOAD_ROWS = 4096;
    private static final int UNANALYZED_ROWS = 200;

    /** Each snapshot takes a connection of its own. */
    private static final int MOST_SNAPSHOTS = 64;

    private static final Logger LOG = LoggerFactory.getLogger(PortableEngine.class);

    /** A foreign key, with the table that has it. */
    record Child(StoredTable table, ConstraintOrIndex.ForeignKey reference) {}

    /** Work on the database. */
    interface Work {
        void run() throws SQLException;
    }

    final DatabaseConnectionPool pool;
    final KeyBloomFilter seen = new KeyBloomFilter();
    final PlanCache plans = new PlanCache();

    private final SortedMap<String, StoredTable> tables = new TreeMap<>();
    private final Map<String, List<Child>> children = new HashMap<>();

    /** The sizes that the last snapshot took, of the tables that have not changed since. */
    private final Map<String, PortableSnapshot.Size> sizes = new HashMap<>();

    private final Map<StoredTable.Key, EngineSession> locks = new HashMap<>();
    private final DatabaseMemory memory = new DatabaseMemory();
    private final PortableSession own;
    private final boolean isPrivate;
    private long lastRow;
    private long quota = Long.MAX_VALUE;
    private long storedBytes;
    private long commits;

    public PortableEngine(DatabaseLocation location) {
        isPrivate = location.isPrivate();
        pool = new DatabaseConnectionPool(location);
        own = new PortableSession(this, locks);
    }

    @Override
    public String dialect() {
        return DIALECT;
    }

    @Override
    public boolean isPrivate() {
        return isPrivate;
    }

    @Override
    public EngineSession open() {
        return new PortableSession(this, locks);
    }

    @Override
    public @Nullable EngineSnapshot snapshot() {
        DatabaseConnection databaseConnection = pool.openSnapshot();
        if (databaseConnection == null) {
            return null;
        }
        tables.forEach((name, table) -> sizes.computeIfAbsent(name, changed -> new PortableSnapshot.Size(table)));
        return new PortableSnapshot(pool, databaseConnection, plans, Map.copyOf(sizes), memory.rowsInHeap());
    }

    @Override
    public int mostSnapshots() {
        return MOST_SNAPSHOTS;
    }

    @Override
    public boolean createsBesideSnapshots() {
        return pool.vendor.createsBesideSnapshots();
    }

    @Override
    public boolean storesComputedColumns() {
        return true;
    }

    @Override
    public void create(TableDefinition table, DatabaseSchema schema, StatementContext context) {
        StoredTable stored = new StoredTable(table, schema);
        if (context.isBounded()) {
            NewRowBuilder.requireSupported(stored, context);
            dropLeftovers();
            try {
                attempt(() -> pool.registry.create(stored), own.reader(context).writes);
            } catch (SqlError e) {
                call(() -> pool.registry.drop(table.name()));
                throw e;
            }
        } else {
            call(() -> pool.registry.create(stored));
        }
        add(stored);
    }

    @Override
    public boolean alter(InPlaceAlteration change, DatabaseSchema schema, StatementContext context, Runnable check) {
        StoredTable before = table(change.before().name());
        StoredTable after = new StoredTable(change.after(), schema);
        after.takeRowsOf(before);
        if (after.bytes > before.bytes && storedBytes + after.bytes - before.bytes > quota) {
            throw SqlError.atQuota(quota);
        }
        if (after.heapBytes > before.heapBytes && memory.rowsInHeap()) {
            memory.requireRoom(after.heapBytes - before.heapBytes);
        }
        check.run();
        new PortableTableAlteration(this, own.reader(context), change, after).apply();
        remove(before);
        add(after);
        return true;
    }

    @Override
    public void restore(
            TableDefinition table,
            DatabaseSchema schema,
            List<String> columns,
            Supplier<List<@Nullable Object[]>> blocks) {
        StoredTable stored = new StoredTable(table, schema);
        call(() -> {
            if (!columns.equals(table.columns()) || !pool.registry.adopt(stored)) {
                SqlEngine.super.restore(table, schema, columns, blocks);
                return;
            }
            long written = new TableReconciliation(this, stored, blocks).run();
            pool.registry.finishAdopting(stored);
            add(stored);
            analyze(stored);
            LOG.info(
                    "The SQL table {} has its {} rows, after {} writes to what the database held",
                    DatabaseNames.of(table.name()),
                    stored.rows,
                    written);
        });
    }

    @Override
    public void dropLeftovers() {
        call(pool.registry::dropLeftovers);
    }

    @Override
    public void link(TableDefinition table, boolean verify) {
        for (ConstraintOrIndex.ForeignKey reference : table.rules(ConstraintOrIndex.ForeignKey.class)) {
            NewForeignKeyCheck.check(
                    own.reader(StatementContext.unbounded()),
                    table(table.name()),
                    reference,
                    table(reference.parent()),
                    verify);
        }
    }

    @Override
    public void drop(String table) {
        StoredTable dropped = tables.get(table);
        if (dropped != null) {
            remove(dropped);
            call(() -> pool.registry.drop(table));
        }
    }

    @Override
    public void load(
            TableDefinition table, List<String> columns, List<@Nullable Object[]> rows, StatementContext context) {
        StoredTable stored = table(table.name());
        int[] places = stored.places(columns);
        // A table may be rebuilt however long it is: the work is linear, and only a part is held at a time.
        TransactionReader reader = own.reader(context.withoutLimitOnSteps());
        NewRowBuilder maker = new NewRowBuilder(reader, stored);
        try {
            for (int from = 0; from < rows.size(); from += LOAD_ROWS) {
                List<ConstraintEnforcer.RowChange> part = new ArrayList<>();
                reader.beginChange();
                for (@Nullable Object[] given : rows.subList(from, Math.min(rows.size(), from + LOAD_ROWS))) {
                    @Nullable Object[] row = maker.blank();
                    IntStream.range(0, places.length).forEach(i -> row[places[i]] = given[i]);
                    part.add(new ConstraintEnforcer.RowChange(null, maker.finish(row, context.isBounded())));
                }
                new ConstraintEnforcer(reader).write(stored, part, context.isBounded());
                if (context.isBounded()) {
                    requireRoom(reader.writes, 0, 0, 0);
                }
                own.commit();
            }
        } finally {
            own.rollBack();
        }
    }

    @Override
    public void scan(TableDefinition table, List<String> columns, Consumer<@Nullable Object[]> rows) {
        StoredTable stored = table(table.name());
        int[] places = stored.places(columns);
        List<PortableType> types = stored.types(places);
        Consumer<@Nullable Object[]> heldRows = held -> rows.accept(TransactionReader.read(types, held));
        CommittedRowReader committed = pool.committedRows;
        if (committed != null) {
            List<String> order = stored.isKeyed() ? List.of() : stored.bareColumns(stored.rest());
            call(() -> committed.scan(stored.bareName, stored.bareColumns(places), order, heldRows));
            return;
        }
        SqlWithValues all =
                SqlWithValues.of("SELECT " + stored.list(places, "", ", ") + " FROM " + stored.name + stored.orderBy());
        call(() -> pool.free()
                .query(all, types, new ResultSizeBound(Double.POSITIVE_INFINITY, stored.rowLength()), heldRows));
    }

    @Override
    public void setQuota(long bytes) {
        quota = bytes;
    }

    @Override
    public long storedBytes() {
        return storedBytes;
    }

    @Override
    public DatabaseMemory memory() {
        return memory;
    }

    @Override
    public long heapBytes(String table) {
        return table(table).heapBytes;
    }

    @Override
    public void close() {
        pool.close();
    }

    StoredTable table(String name) {
        return Objects.requireNonNull(tables.get(name));
    }

    /** The foreign keys to a table, in the order of their tables' names and their own. */
    List<Child> children(StoredTable parent) {
        return children.computeIfAbsent(
                parent.table.name(),
                name -> tables.values().stream()
                        .flatMap(table -> table.table.rules(ConstraintOrIndex.ForeignKey.class).stream()
                                .map(reference -> new Child(table, reference)))
                        .filter(child -> child.reference().parent().equals(name))
                        .toList());
    }

    long commits() {
        return commits;
    }

    /**
     * Checks that every table can still be read. If somebody has removed a table, a column or a privilege, that is this
     * replica's failure and must not be reported as the statement's.
     */
    private void requireIntact() {
        for (StoredTable table : tables.values()) {
            call(() -> pool.free()
                    .run("SELECT " + table.list(table.all(), "", ", ") + " FROM " + table.name + " WHERE 1 = 0"));
        }
    }

    /** Makes new hidden keys start above one that is already in use. */
    void skipRows(long last) {
        lastRow = Math.max(lastRow, last);
    }

    long nextRow() {
        return ++lastRow;
    }

    /**
     * Refuses the writes that a statement has made since a mark, unless they fit the quota and the memory budget. A
     * statement that adds nothing is allowed even above them.
     *
     * @param growthBefore how many bytes the transaction had added at the mark
     */
    void requireRoom(TransactionWrites writes, int mark, long growthBefore, long heapGrowthBefore) {
        long growth = writes.growth();
        if (growth > growthBefore && storedBytes + growth > quota) {
            throw SqlError.atQuota(quota);
        }
        long largestRow = writes.largestRowSince(mark);
        if (largestRow > 0 || !memory.rowsInHeap()) {
            memory.requireRowFits(largestRow);
            memory.requireRoom(heapGrowthBefore, writes.heapGrowth(), writes.written());
        }
    }

    void onCommitted(long growth, long heapGrowth, List<StoredTable> changed) {
        commits++;
        storedBytes += growth;
        memory.addCommitted(heapGrowth);
        for (StoredTable table : changed) {
            sizes.remove(table.table.name());
            analyze(table);
        }
    }

    private void add(StoredTable table) {
        tables.put(table.table.name(), table);
        storedBytes += table.bytes;
        memory.addCommitted(table.heapBytes);
        children.clear();
    }

    private void remove(StoredTable table) {
        tables.remove(table.table.name());
        sizes.remove(table.table.name());
        storedBytes -= table.bytes;
        memory.addCommitted(-table.heapBytes);
        children.clear();
    }

    private void analyze(StoredTable table) {
        String analysis = pool.vendor.analysis(table.name);
        if (!analysis.isEmpty() && table.rows > 2 * table.analyzedRows + UNANALYZED_ROWS) {
            table.analyzedRows = table.rows;
            call(() -> pool.maintain(analysis));
        }
    }

    /**
     * Does work that a client's statement asks for. If that provokes a fault in the database, the statement fails and
     * the replica goes on.
     */
    void attempt(Work work, TransactionWrites writes) {
        try {
            work.run();
        } catch (SQLException e) {
            recover(e, writes);
            throw DatabaseConnectionPool.provoked(e);
        }
    }

    /**
     * Stops the replica unless a statement provoked the failure. Otherwise it rolls back what the transaction had sent,
     * which will be sent again.
     */
    void recover(SQLException failure, TransactionWrites writes) {
        pool.requireProvoked(failure);
        call(writes::withdraw);
        requireIntact();
    }

    /** Does work that no statement can make fail. Any failure stops the replica. */
    void call(Work work) {
        try {
            work.run();
        } catch (SQLException e) {
            throw pool.lost(e);
        }
    }
}
