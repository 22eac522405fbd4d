package io.quorate.sql.portable.store;

import io.quorate.sql.portable.store.database.DatabaseConnectionPool;
import io.quorate.sql.portable.store.database.ResultSizeBound;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.translate.dialect.DatabaseNames;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.InPlaceAlteration;
import io.quorate.sql.syntax.SqlError;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Applies an ALTER TABLE or a change of indexes in place, by adding columns and creating or dropping indexes. Not every
 * engine can roll such statements back, so it undoes them itself if a later check fails.
 */
final class PortableTableAlteration {
    private final PortableEngine engine;
    private final DatabaseConnectionPool pool;
    private final TransactionReader reader;
    private final InPlaceAlteration change;
    private final StoredTable before;
    private final StoredTable after;

    /** The work that undoes each statement that has run, the latest first. */
    private final Deque<PortableEngine.Work> undos = new ArrayDeque<>();

    PortableTableAlteration(
            PortableEngine engine, TransactionReader reader, InPlaceAlteration change, StoredTable after) {
        this.engine = engine;
        this.pool = engine.pool;
        this.reader = reader;
        this.change = change;
        this.before = engine.table(change.before().name());
        this.after = after;
    }

    /** Changes the database, or throws and leaves it as it was. */
    void apply() {
        for (ConstraintOrIndex rule : change.added()) {
            if (rule instanceof ConstraintOrIndex.ForeignKey reference) {
                StoredTable parent =
                        reference.parent().equals(after.table.name()) ? after : engine.table(reference.parent());
                NewForeignKeyCheck.check(reader, after, reference, parent, change.mayBeBroken(reference));
            }
        }
        if (!after.surelyFits()) {
            engine.scan(
                    before.table,
                    before.table.columns(),
                    row -> after.requireFits(Arrays.copyOf(row, after.types.size())));
        }
        engine.call(() -> pool.registry.forgetLayout(before));
        try {
            engine.attempt(this::addColumnsAndIndexes, reader.writes);
            after.indexes.stream()
                    .filter(index -> index.unique() && !before.indexes.contains(index) && change.mayBeBroken(index))
                    .forEach(this::requireUnique);
        } catch (SqlError e) {
            undos.forEach(engine::call);
            engine.call(() -> pool.registry.noteLayout(before));
            throw e;
        }
        Set<String> kept = after.indexDefinitions().keySet();
        before.indexDefinitions().keySet().stream()
                .filter(index -> !kept.contains(index))
                .forEach(index -> engine.call(() -> pool.define("DROP INDEX " + index)));
        engine.call(() -> pool.registry.noteLayout(after));
    }

    private void addColumnsAndIndexes() throws SQLException {
        for (ColumnDefinition field : change.columns()) {
            String column = DatabaseNames.of(field.name());
            pool.addColumn(after.bareName, column, after.types.get(after.place(field.name())));
            undos.push(() -> pool.dropAddedColumn(after.bareName, column));
        }
        Set<String> present = before.indexDefinitions().keySet();
        for (Map.Entry<String, String> index : after.indexDefinitions().entrySet()) {
            if (!present.contains(index.getKey())) {
                pool.defineIndex(after.name, index.getValue());
                undos.push(() -> pool.define("DROP INDEX " + index.getKey()));
            }
        }
    }

    private void requireUnique(ConstraintOrIndex.Index index) {
        int[] places = after.places(index.columns());
        String repeated = "SELECT 1 FROM " + after.name + " WHERE " + after.list(places, " IS NOT NULL", " AND ")
                + " GROUP BY " + after.list(places, "", ", ") + " HAVING COUNT(*) > 1 FETCH FIRST 1 ROWS ONLY";
        reader.query(SqlWithValues.of(repeated), List.of(), ResultSizeBound.SMALL, row -> {
            throw ConstraintEnforcer.duplicate(after, index);
        });
    }
}
