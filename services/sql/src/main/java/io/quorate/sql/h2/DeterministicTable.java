package io.quorate.sql.h2;

import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.LockConflictException;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.h2.StorageAccounting.Size;
import io.quorate.sql.h2.internals.ResizableTable;
import io.quorate.sql.h2.memory.H2ValueSizes;
import io.quorate.sql.h2.translate.SafeConversions;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.h2.api.ErrorCode;
import org.h2.command.ddl.CreateTableData;
import org.h2.constraint.Constraint;
import org.h2.engine.SessionLocal;
import org.h2.index.Index;
import org.h2.index.IndexType;
import org.h2.message.DbException;
import org.h2.mvstore.db.MVDelegateIndex;
import org.h2.result.LocalResult;
import org.h2.result.Row;
import org.h2.table.Column;
import org.h2.table.IndexColumn;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * An H2 table whose behaviour follows from its definition and its rows alone, and not from their history. A replica
 * that restored the rows from a checkpoint must visit them in the same order, and meet the same errors, as one that
 * executed every statement.
 *
 * <p>The first index is the table's key. A scan follows that index, and every other index ends in its columns, so no
 * order depends on H2's row numbers. Statements see each index as a {@link MeteredIndex}. Every write is checked,
 * charged, counted against the quota and locked here before H2 performs it.
 */
final class DeterministicTable extends ResizableTable {
    private static final int WRITE_STEPS = 8;
    private static final long UTF8_BYTES_PER_CHAR = 3;

    private static final Set<Integer> CONTENDED = Set.of(
            ErrorCode.CONCURRENT_UPDATE_1,
            ErrorCode.LOCK_TIMEOUT_1,
            ErrorCode.DEADLOCK_1,
            ErrorCode.ROW_NOT_FOUND_WHEN_DELETING_1,
            ErrorCode.ROW_NOT_FOUND_IN_PRIMARY_INDEX);

    private @Nullable Index key;
    private volatile List<Index> metered = List.of();
    private @Nullable RowMeasurer values;
    private @Nullable StorageAccounting storage;

    /** H2's stamp of the last row added or removed, whether that is committed or not. */
    private long changedAt;

    DeterministicTable(CreateTableData data) {
        super(data);
    }

    /** Has the rows that are added from now on checked and counted. */
    void measure(RowMeasurer measure, StorageAccounting counted) {
        values = measure;
        storage = counted;
    }

    @Override
    public void removeChildrenAndResources(SessionLocal session) {
        super.removeChildrenAndResources(session);
        if (storage != null) {
            storage.drop(this);
        }
    }

    /**
     * H2 reuses a subquery's result while this number stays the same. Together with {@link H2Session#forgetUpdates},
     * that lets a statement reuse one until it writes to this table. A snapshot never changes.
     */
    @Override
    public long getMaxDataModificationId() {
        return H2Call.readsSnapshot() ? 0 : changedAt;
    }

    @Override
    public void convertInsertRow(SessionLocal session, Row row, @Nullable Boolean overridingSystem) {
        guard(row);
        super.convertInsertRow(session, row, overridingSystem);
        computeInUtc(session, row);
    }

    @Override
    public void convertUpdateRow(SessionLocal session, Row row, boolean fromTrigger) {
        guard(row);
        super.convertUpdateRow(session, row, fromTrigger);
        computeInUtc(session, row);
        H2Call call = H2Call.current();
        if (call.context.usesCurrentRules()) {
            // H2 builds all the new rows of an UPDATE before it writes any, so they must be counted as they are built.
            call.pendingBytes += sizeOf(row).heapBytes();
            try {
                call.session.account.requireRoomToHold(call.pendingBytes);
            } catch (SqlError e) {
                throw call.stop(e);
            }
        }
    }

    /**
     * Skips the CHECK constraints when the service reloads rows. They passed when they were first written, perhaps in
     * another time zone.
     */
    @Override
    public boolean fireBeforeRow(SessionLocal session, @Nullable Row before, @Nullable Row after) {
        return H2Call.current().context.isBounded() && super.fireBeforeRow(session, before, after);
    }

    @Override
    public void fireAfterRow(SessionLocal session, @Nullable Row before, @Nullable Row after, boolean rollback) {
        if (rollback) {
            super.fireAfterRow(session, before, after, true);
        } else {
            H2Call.current().cascade(() -> super.fireAfterRow(session, before, after, false));
        }
    }

    @Override
    public Index addIndex(
            SessionLocal session,
            String name,
            int id,
            IndexColumn[] columns,
            int uniqueColumns,
            IndexType type,
            boolean create,
            String comment) {
        List<IndexColumn> all = new ArrayList<>(List.of(columns));
        // A key of one integer is H2's row number, which ends every index anyway.
        if (key != null && !(key instanceof MVDelegateIndex)) {
            for (Column column : key.getColumns()) {
                if (all.stream().noneMatch(each -> each.column.equals(column))) {
                    all.add(new IndexColumn(column));
                }
            }
        }
        Index index = super.addIndex(
                session, name, id, all.toArray(IndexColumn[]::new), uniqueColumns, type, create, comment);
        key = key == null ? index : key;
        return index;
    }

    /**
     * Keeps the constraints sorted by name. H2 checks and cascades them in the order of its list, which must not depend
     * on the order in which they were added.
     */
    @Override
    public void addConstraint(Constraint added) {
        List<Constraint> all = new ArrayList<>();
        getConstraints().forEach(all::add);
        all.forEach(this::removeConstraint);
        all.add(added);
        all.sort(Comparator.comparing(Constraint::getName));
        all.forEach(super::addConstraint);
    }

    @Override
    public List<Index> getIndexes() {
        if (H2Call.isDefining()) {
            metered = List.of();
            return super.getIndexes();
        }
        List<Index> known = metered;
        if (known.isEmpty()) {
            List<Index> own = super.getIndexes();
            // The planner takes the first of equally good indexes. Those of foreign keys are dropped and added again,
            // so the indexes are sorted by their columns and not left in H2's order.
            known = Stream.concat(
                            Stream.<Index>of(new MeteredIndex(own.get(0), Objects.requireNonNull(key))),
                            own.stream()
                                    .skip(1)
                                    .sorted(Comparator.comparing(this::shape))
                                    .map(index -> new MeteredIndex(index, index)))
                    .toList();
            metered = known;
        }
        return known;
    }

    @Override
    public Index getScanIndex(SessionLocal session) {
        return getIndexes().get(0);
    }

    @Override
    public long getRowCountApproximation(SessionLocal session) {
        return MeteredIndex.ASSUMED_ROWS;
    }

    @Override
    public @Nullable Row lockRow(SessionLocal session, Row row, int timeoutMillis) {
        H2Call call = H2Call.current();
        lock(call, row.getKey());
        try {
            return super.lockRow(session, row, timeoutMillis);
        } catch (DbException e) {
            throw explain(call, e);
        } finally {
            call.session.forgetUpdates();
        }
    }

    @Override
    public void addRow(SessionLocal session, Row row) {
        H2Call call = H2Call.current();
        admit(call, row);
        Size size = sizeOf(row);
        count(call, Size.NONE, size, size.heapBytes());
        write(call, () -> super.addRow(session, row));
        lock(call, row.getKey());
        // What was made for the row now counts as stored.
        call.allocations.freeTemporaries(0);
    }

    @Override
    public void removeRow(SessionLocal session, Row row) {
        H2Call call = H2Call.current();
        call.spend((long) WRITE_STEPS * call.stepsPerRow);
        lock(call, row.getKey());
        write(call, () -> super.removeRow(session, row));
        count(call, sizeOf(row), Size.NONE, 0);
    }

    /** The rows are pairs of an old and a new one. */
    @Override
    public void updateRows(SessionLocal session, LocalResult rows, Runnable cancellationCheck) {
        H2Call call = H2Call.current();
        call.pendingBytes = 0;
        Size removed = Size.NONE;
        Size added = Size.NONE;
        long largestRow = 0;

        while (rows.next()) {
            Row before = rows.currentRowForTable();
            lock(call, before.getKey());
            rows.next();
            Row after = rows.currentRowForTable();
            admit(call, after);
            Size size = sizeOf(after);
            removed = removed.plus(sizeOf(before));
            added = added.plus(size);
            largestRow = Math.max(largestRow, size.heapBytes());
        }
        count(call, removed, added, largestRow);
        rows.reset();
        write(call, () -> super.updateRows(session, rows, cancellationCheck));
    }

    /** H2's own indexes, in the order in which it fills them and foreign keys choose among them. The list can be sorted. */
    List<Index> ownIndexes() {
        return super.getIndexes();
    }

    @Override
    public void resize(Column[] columns) {
        super.resize(columns);
        onAltered();
    }

    /** Discards the index wrappers after a change to the columns or indexes. */
    void onAltered() {
        metered = List.of();
    }

    /** A restore computes the generated columns again, and must get the same values without knowing each writer's zone. */
    private void computeInUtc(SessionLocal session, Row row) {
        if (!H2Call.zone().isUtc() && Stream.of(getColumns()).anyMatch(Column::isGenerated)) {
            H2Call.current().inUtc(() -> super.convertUpdateRow(session, row, true));
        }
    }

    private String shape(Index index) {
        return (index.equals(key) ? "" : "+") + index.getUniqueColumnCount() + Arrays.toString(index.getIndexColumns());
    }

    private Size sizeOf(Row row) {
        return values == null ? Size.NONE : values.sizeOf(row);
    }

    /**
     * Notes a change of size in the session's account, after checking that it fits. If the statement fails, the
     * rollback to its mark undoes this too.
     */
    private void count(H2Call call, Size removed, Size added, long largestRow) {
        StorageAccounting.Account account = call.session.account;
        account.note(this, removed.negated());
        if (added.bytes() > 0 && call.context.isBounded()) {
            try {
                account.requireRoom(added, largestRow, call.growthBefore);
            } catch (SqlError | LockConflictException e) {
                throw call.stop(e);
            }
        }
        account.note(this, added);
    }

    /** Makes each value of a new row safe for H2 to convert to its column's type. */
    private void guard(Row row) {
        H2Call call = H2Call.current();
        Column[] all = getColumns();
        long copiedBytes = 0;
        for (int i = 0; i < all.length; i++) {
            Value value = row.getValue(i);
            int target = all[i].getType().getValueType();
            if (value != null && value.getValueType() != target) {
                row.setValue(i, call.check(() -> SafeConversions.forColumn(value, target, call.context)));
                copiedBytes += UTF8_BYTES_PER_CHAR * H2ValueSizes.length(value);
            }
        }
        // H2 converts every column before the row can be measured.
        long before = call.allocations.temporaryBytes();
        call.allocations.make(copiedBytes);
        call.allocations.freeTemporaries(before);
    }

    /** Checks a new row against the limits, charges for it, and locks its key if that is H2's row number. */
    private void admit(H2Call call, Row row) {
        RowMeasurer measure = values;
        long length = measure == null ? 0 : call.check(() -> measure.check(row, getColumns()));
        call.spend((call.stepsPerRow > 0 ? WRITE_STEPS + call.stepsPerRow : 0)
                + length / (8 * StatementContext.BYTES_PER_STEP));
        if (key instanceof MVDelegateIndex) {
            lock(call, row.getValue(getMainIndexColumn()).getLong());
        }
    }

    /**
     * Locks a row number before H2 touches it, or ends the statement with {@link LockConflictException} if another session holds it.
     * H2 must never wait for a row itself. If the holder has ever rolled back to a savepoint, H2 spins without a
     * timeout until the holder ends, which on one thread is never.
     */
    private void lock(H2Call call, long row) {
        H2RowLocks.Lock lock = new H2RowLocks.Lock(this, row);
        Set<EngineSession> others = call.session.othersHolding(lock);
        if (!others.isEmpty()) {
            throw call.stop(new LockConflictException(others));
        }
        if (call.stepsPerRow > 0) {
            call.session.take(lock);
            call.session.take(new H2RowLocks.Lock(this, null));
        }
    }

    private void write(H2Call call, Runnable write) {
        try {
            write.run();
        } catch (DbException e) {
            throw explain(call, e);
        } finally {
            changedAt = getDatabase().getNextModificationDataId();
            call.session.forgetUpdates();
        }
    }

    /**
     * Turns H2's errors for a duplicate key or a conflict into the service's own. That also keeps H2 from retrying the
     * statement, which it would do until a timer ran out.
     */
    private RuntimeException explain(H2Call call, DbException e) {
        if (e.getErrorCode() == ErrorCode.DUPLICATE_KEY_1 && e.getSource() instanceof Index index) {
            Index unique = index.getIndexType().isScan() ? Objects.requireNonNull(key) : index;
            List<String> columns = Stream.of(unique.getColumns())
                    .limit(Math.max(1, unique.getUniqueColumnCount()))
                    .map(Column::getName)
                    .toList();
            return call.stop(SqlError.duplicate(nameOf(unique), getName(), columns));
        }
        if (!CONTENDED.contains(e.getErrorCode())) {
            return e;
        }
        Set<EngineSession> writers = call.session.othersHolding(new H2RowLocks.Lock(this, null));
        return call.stop(writers.isEmpty() ? SqlError.engineFault() : new LockConflictException(writers));
    }

    String nameOf(Index unique) {
        if (unique.getName().startsWith(H2Engine.INDEX_PREFIX)) {
            return unique.getName().substring(H2Engine.INDEX_PREFIX.length());
        }
        for (Constraint constraint : getConstraints()) {
            if (constraint.getConstraintType().isUnique() && constraint.usesIndex(unique)) {
                return constraint.getName();
            }
        }
        return getName();
    }
}
