package io.quorate.sql.h2;

import io.quorate.sql.engine.Context;
import io.quorate.sql.h2.internals.ResizableTable;
import io.quorate.sql.schema.Alteration;
import io.quorate.sql.schema.Rule;
import io.quorate.sql.syntax.DataType;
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
final class H2Alteration {
    private final H2Engine engine;
    private final H2Session owner;
    private final Storage storage;
    private final Alteration change;
    private final OrderedTable table;

    H2Alteration(H2Engine engine, H2Session owner, Storage storage, Alteration change) {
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
                        .filter(Rule.Key.class::isInstance)
                        .noneMatch(key -> change.after().rules().stream()
                                .anyMatch(other -> !other.equals(key)
                                        && isUnique(other)
                                        && Set.copyOf(other.columns()).equals(Set.copyOf(key.columns()))));
    }

    /** Changes the table, or throws and leaves it as it was. The check runs once any new columns exist. */
    void apply(Runnable check) {
        StoredValues measure = new StoredValues(change.after());
        Storage.Size growth =
                measure.growthSince(new StoredValues(change.before()), primary().getRowCountMax());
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
        List<Rule.Reference> sharing = referencesSharingIndexes();
        sharing.forEach(this::drop);
        try {
            for (Rule rule : change.added()) {
                if (!(rule instanceof Rule.Reference)) {
                    addIndexed(rule);
                }
            }
            change.dropped().forEach(this::drop);
            sortIndexes();
            for (Rule.Reference reference : change.after().rules(Rule.Reference.class)) {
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
            change.before().rules(Rule.Reference.class).stream()
                    .filter(sharing::contains)
                    .forEach(reference -> engine.add(change.before(), reference, false));
            throw e;
        }
    }

    /**
     * The foreign keys to drop and add again. A foreign key uses any index that starts with its columns, so these are
     * all that share a column, directly or through one another, with a rule that is added or dropped.
     */
    private List<Rule.Reference> referencesSharingIndexes() {
        Set<String> columns = new HashSet<>();
        Stream.concat(change.added().stream(), change.dropped().stream())
                .forEach(rule -> columns.addAll(rule.columns()));
        List<Rule.Reference> all = Stream.of(change.before(), change.after())
                .flatMap(each -> each.rules(Rule.Reference.class).stream())
                .distinct()
                .toList();
        List<Rule.Reference> sharing = List.of();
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
    private void addIndexed(Rule rule) {
        try {
            engine.add(change.after(), rule, true);
        } catch (SqlError e) {
            throw e.failure().state().equals("23505")
                    ? SqlError.duplicate(rule.name(), table.getName(), rule.columns())
                    : e;
        }
    }

    private void drop(Rule rule) {
        engine.drop(change.before(), rule);
    }

    /**
     * Puts the indexes in the order that a restore gives: the rows and the table's key, the other keys, the declared
     * indexes, and those of foreign keys.
     */
    private void sortIndexes() {
        Map<String, Integer> ranks = new HashMap<>();
        table.ownIndexes().subList(0, 2).forEach(index -> ranks.put(index.getName(), ranks.size()));
        for (Rule.Key key : change.after().rules(Rule.Key.class)) {
            ranks.putIfAbsent(
                    table.getSchema().getConstraint(key.name()).getIndex().getName(), ranks.size());
        }
        change.after()
                .rules(Rule.Index.class)
                .forEach(index -> ranks.put(H2Engine.INDEX_PREFIX + index.name(), ranks.size()));
        table.ownIndexes().sort(Comparator.comparing(index -> ranks.getOrDefault(index.getName(), Integer.MAX_VALUE)));
    }

    private void requireShortKeys() {
        for (Rule rule : change.added()) {
            for (String name : change.mayBeBroken(rule) ? rule.columns() : List.<String>of()) {
                if (Shape.of(change.before().field(name).type()).isLongerThan(Shape.KEY)) {
                    int place = table.getColumn(name).getColumnId();
                    forEachRow(row -> StoredValues.requireFitsKey(row.getValue(place), name));
                }
            }
        }
    }

    private Column column(String name, DataType type) {
        return own(() -> ResizableTable.column(owner.connection, name, Translator.type(type)));
    }

    private void forEachRow(Consumer<Row> action) {
        for (Cursor rows = primary().find(owner.local, null, null, false); rows.next(); ) {
            action.accept(rows.get());
        }
    }

    private MVPrimaryIndex primary() {
        return (MVPrimaryIndex) table.ownIndexes().get(0);
    }

    private <T> T own(Run.Work<T> work) {
        return new Run(owner, Context.unbounded(), 0, true).call(work);
    }

    private static boolean isUnique(Rule rule) {
        return rule instanceof Rule.Key || (rule instanceof Rule.Index index && index.unique());
    }
}
