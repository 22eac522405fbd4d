package io.quorate.sql.h2;

import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.h2.internals.ResizableTable;
import io.quorate.sql.h2.translate.H2ExpressionTranslator;
import io.quorate.sql.h2.translate.ValueShape;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.InPlaceAlteration;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SqlError;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.h2.index.Cursor;
import org.h2.mvstore.db.MVPrimaryIndex;
import org.h2.result.Row;
import org.h2.table.Column;

/**
 * Applies an ALTER TABLE or a change of indexes in place, without copying the rows.
 *
 * <p>The table must end up exactly as a restore from a checkpoint would make it, down to the order of its indexes.
 * Otherwise a replica that has restarted would plan, charge or fail a statement differently from one that has not.
 */
final class H2TableAlteration {
    private final H2Engine engine;
    private final H2Session owner;
    private final StorageAccounting storage;
    private final InPlaceAlteration change;
    private final DeterministicTable table;

    H2TableAlteration(H2Engine engine, H2Session owner, StorageAccounting storage, InPlaceAlteration change) {
        this.engine = engine;
        this.owner = owner;
        this.storage = storage;
        this.change = change;
        this.table = engine.table(change.before().name());
    }

    /**
     * Whether the change can be made in place. A table without a primary key cannot gain a column, because it is
     * ordered by all its columns. A new key cannot have the columns of another unique rule, because H2 would let the
     * two share an index, which a restore does not.
     */
    boolean isPossible() {
        return (change.columns().isEmpty() || change.before().primaryKey().isPresent())
                && change.added().stream()
                        .filter(ConstraintOrIndex.Key.class::isInstance)
                        .noneMatch(key -> change.after().rules().stream()
                                .anyMatch(other -> !other.equals(key)
                                        && isUnique(other)
                                        && Set.copyOf(other.columns()).equals(Set.copyOf(key.columns()))));
    }

    /** Changes the table, or throws and leaves it as it was. The check runs once any new columns exist. */
    void apply(Runnable check) {
        RowMeasurer measure = new RowMeasurer(change.after());
        StorageAccounting.Size growth =
                measure.growthSince(new RowMeasurer(change.before()), primary().getRowCountMax());
        storage.requireRoom(growth);
        requireShortKeys();
        Column[] columns = table.getColumns();
        try {
            table.resize(Stream.concat(
                            Stream.of(columns),
                            change.columns().stream().map(field -> column(field.name(), field.type())))
                    .toArray(Column[]::new));
            if (!change.columns().isEmpty()) {
                check.run();
            }
            changeRules();
        } catch (SqlError e) {
            table.resize(columns);
            throw e;
        } finally {
            table.onAltered();
            owner.rollBack();
        }
        table.measure(measure, storage);
        storage.grow(table, growth);
    }

    private void changeRules() {
        List<ConstraintOrIndex.ForeignKey> sharing = referencesSharingIndexes();
        sharing.forEach(this::drop);
        try {
            for (ConstraintOrIndex rule : change.added()) {
                if (!(rule instanceof ConstraintOrIndex.ForeignKey)) {
                    addIndexed(rule);
                }
            }
            change.dropped().forEach(this::drop);
            sortIndexes();
            for (ConstraintOrIndex.ForeignKey reference : change.after().rules(ConstraintOrIndex.ForeignKey.class)) {
                if (sharing.contains(reference)) {
                    engine.add(
                            change.after(),
                            reference,
                            change.added().contains(reference) && change.mayBeBroken(reference));
                }
            }
        } catch (SqlError e) {
            sharing.forEach(this::drop);
            change.added().forEach(this::drop);
            change.before().rules(ConstraintOrIndex.ForeignKey.class).stream()
                    .filter(sharing::contains)
                    .forEach(reference -> engine.add(change.before(), reference, false));
            throw e;
        }
    }

    /**
     * The foreign keys to drop and add again. A foreign key uses any index that starts with its columns, so these are
     * all that share a column, directly or through one another, with a rule that is added or dropped.
     */
    private List<ConstraintOrIndex.ForeignKey> referencesSharingIndexes() {
        Set<String> columns = new HashSet<>();
        Stream.concat(change.added().stream(), change.dropped().stream())
                .forEach(rule -> columns.addAll(rule.columns()));
        List<ConstraintOrIndex.ForeignKey> all = Stream.of(change.before(), change.after())
                .flatMap(each -> each.rules(ConstraintOrIndex.ForeignKey.class).stream())
                .distinct()
                .toList();
        List<ConstraintOrIndex.ForeignKey> sharing = List.of();
        for (int known = -1; known < sharing.size(); ) {
            known = sharing.size();
            sharing = all.stream()
                    .filter(reference -> !Collections.disjoint(reference.columns(), columns))
                    .toList();
            sharing.forEach(reference -> columns.addAll(reference.columns()));
        }
        return sharing;
    }

    /**
     * Adds a key or an index. H2's own error for a duplicate is replaced, since the value that it quotes depends on the
     * order in which the rows arrived.
     */
    private void addIndexed(ConstraintOrIndex rule) {
        try {
            engine.add(change.after(), rule, true);
        } catch (SqlError e) {
            throw e.failure().state().equals("23505")
                    ? SqlError.duplicate(rule.name(), table.getName(), rule.columns())
                    : e;
        }
    }

    private void drop(ConstraintOrIndex rule) {
        engine.drop(change.before(), rule);
    }

    /**
     * Puts the indexes in the order that a restore gives: the rows and the table's key, the other keys, the declared
     * indexes, and those of foreign keys.
     */
    private void sortIndexes() {
        Map<String, Integer> ranks = new HashMap<>();
        table.ownIndexes().subList(0, 2).forEach(index -> ranks.put(index.getName(), ranks.size()));
        for (ConstraintOrIndex.Key key : change.after().rules(ConstraintOrIndex.Key.class)) {
            ranks.putIfAbsent(
                    table.getSchema().getConstraint(key.name()).getIndex().getName(), ranks.size());
        }
        change.after()
                .rules(ConstraintOrIndex.Index.class)
                .forEach(index -> ranks.put(H2Engine.INDEX_PREFIX + index.name(), ranks.size()));
        table.ownIndexes().sort(Comparator.comparing(index -> ranks.getOrDefault(index.getName(), Integer.MAX_VALUE)));
    }

    private void requireShortKeys() {
        for (ConstraintOrIndex rule : change.added()) {
            for (String name : change.mayBeBroken(rule) ? rule.columns() : List.<String>of()) {
                if (ValueShape.of(change.before().field(name).type()).isLongerThan(ValueShape.KEY)) {
                    int place = table.getColumn(name).getColumnId();
                    forEachRow(row -> RowMeasurer.requireFitsKey(row.getValue(place), name));
                }
            }
        }
    }

    private Column column(String name, DeclaredType type) {
        return own(() -> ResizableTable.column(owner.connection, name, H2ExpressionTranslator.type(type)));
    }

    private void forEachRow(Consumer<Row> action) {
        for (Cursor rows = primary().find(owner.local, null, null, false); rows.next(); ) {
            action.accept(rows.get());
        }
    }

    private MVPrimaryIndex primary() {
        return (MVPrimaryIndex) table.ownIndexes().get(0);
    }

    private <T> T own(H2Call.Work<T> work) {
        return new H2Call(owner, StatementContext.unbounded(), 0, true).execute(work);
    }

    private static boolean isUnique(ConstraintOrIndex rule) {
        return rule instanceof ConstraintOrIndex.Key
                || (rule instanceof ConstraintOrIndex.Index index && index.unique());
    }
}
