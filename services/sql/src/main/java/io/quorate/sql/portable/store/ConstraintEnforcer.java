package io.quorate.sql.portable.store;

import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows that one statement changes, and enforces unique keys and foreign keys. The service does this in place
 * of the database, so that every replica meets the same violation first. As the SQL standard says, the constraints must
 * hold when the statement ends and not in between, so {@code SET id = id + 1} works in any order.
 */
final class ConstraintEnforcer {
    private static final int WRITE_STEPS = 20;
    private static final int PROBE_STEPS = 10;

    /** One row's change. An insert has no old row, and a delete no new one. */
    record RowChange(
            @Nullable Object @Nullable [] old, @Nullable Object @Nullable [] row) {}

    private record Round(StoredTable table, Supplier<List<RowChange>> changes) {}

    /** Values of a foreign key to check when the statement ends: if a child row has them, a parent row must too. */
    private record PendingCheck(
            StoredTable child,
            ConstraintOrIndex.ForeignKey reference,
            List<@Nullable Object> values,
            boolean fromChild) {}

    private final TransactionReader reader;
    private final ForeignKeyCascades cascades;
    private final Deque<Round> rounds = new ArrayDeque<>();
    private final Map<List<Object>, PendingCheck> pendingChecks = new LinkedHashMap<>();

    ConstraintEnforcer(TransactionReader reader) {
        this.reader = reader;
        this.cascades = new ForeignKeyCascades(reader);
    }

    void apply(StoredTable table, List<RowChange> changes) {
        // A queue, since a cascade can be as deep as a table is long.
        rounds.add(new Round(table, () -> changes));
        while (!rounds.isEmpty()) {
            Round round = rounds.remove();
            List<RowChange> next = round.changes().get();
            write(round.table(), next, true);
            follow(round.table(), next);
        }
        pendingChecks.values().forEach(this::requireParent);
    }

    /** Writes rows and, if {@code checks} is set, checks their unique keys. It ignores foreign keys. */
    void write(StoredTable table, List<RowChange> changes, boolean checks) {
        for (RowChange change : changes) {
            reader.context.spend(WRITE_STEPS + StoredTable.bytes(change.row()) / StatementContext.BYTES_PER_STEP);
            if (change.old() != null) {
                boolean stays = change.row() != null && !moves(change, table.key);
                reader.writes.put(table, table.keyOf(change.old()), change.old(), stays ? change.row() : null);
            }
        }
        for (RowChange change : changes) {
            if (change.row() != null && moves(change, table.key)) {
                StoredTable.Key key = table.keyOf(change.row());
                reader.writes.lock(table, key);
                if (table.isKeyed()
                        && reader.writes.seen.add("", key)
                        && checks
                        && reader.count(table, table.key, table.held(change.row(), table.key)) > 0) {
                    throw duplicate(table, table.indexes.get(0));
                }
                reader.writes.put(table, key, null, change.row());
            }
        }
        for (ConstraintOrIndex.Index index : table.indexes.subList(table.isKeyed() ? 1 : 0, table.indexes.size())) {
            if (index.unique()) {
                requireUnique(table, index, changes, checks);
            }
        }
    }

    private void requireUnique(
            StoredTable table, ConstraintOrIndex.Index index, List<RowChange> changes, boolean checks) {
        int[] places = table.places(index.columns());
        for (RowChange change : changes) {
            List<@Nullable Object> values = whole(table, change.row(), places);
            if (values != null && moves(change, places)) {
                // The charge is the same whether or not the Bloom filter saves the query, since the filter differs
                // between replicas.
                reader.context.spend(PROBE_STEPS);
                boolean mayRepeat =
                        reader.writes.seen.add(index.name(), new StoredTable.Key(table.table.name(), values))
                                || table.unfiltered.contains(index.name());
                if (mayRepeat && checks && reader.count(table, places, values) > 1) {
                    throw duplicate(table, index);
                }
            }
        }
    }

    private void follow(StoredTable table, List<RowChange> changes) {
        for (ConstraintOrIndex.ForeignKey reference : table.references) {
            int[] places = table.places(reference.columns());
            for (RowChange change : changes) {
                List<@Nullable Object> values = whole(table, change.row(), places);
                if (values != null && moves(change, places)) {
                    checkAtEnd(new PendingCheck(table, reference, values, true));
                }
            }
        }
        List<PortableEngine.Child> children = reader.engine.children(table);
        if (!children.isEmpty() || !table.references.isEmpty()) {
            List<RowChange> overall = cascades.note(table, changes);
            children.forEach(child -> cascade(table, overall, child.table(), child.reference()));
        }
    }

    private void cascade(
            StoredTable parent, List<RowChange> changes, StoredTable child, ConstraintOrIndex.ForeignKey reference) {
        int[] from = parent.places(reference.parentColumns());
        List<RowChange> acting = new ArrayList<>();
        for (RowChange change : changes) {
            List<@Nullable Object> values = whole(parent, change.old(), from);
            if (values != null && moves(change, from)) {
                checkAtEnd(new PendingCheck(child, reference, values, false));
                if (!action(reference, change).equals("RESTRICT")) {
                    acting.add(change);
                }
            }
        }
        if (!acting.isEmpty()) {
            rounds.add(new Round(child, () -> cascades.of(parent, acting, child, reference)));
        }
    }

    private void checkAtEnd(PendingCheck check) {
        reader.context.spend(PROBE_STEPS);
        pendingChecks.putIfAbsent(
                List.of(
                        check.reference().name(),
                        new StoredTable.Key(check.child().table.name(), check.values())),
                check);
    }

    private void requireParent(PendingCheck check) {
        ConstraintOrIndex.ForeignKey reference = check.reference();
        StoredTable parent = reader.engine.table(reference.parent());
        if (reader.count(parent, parent.places(reference.parentColumns()), check.values()) == 0
                && reader.count(check.child(), check.child().places(reference.columns()), check.values()) > 0) {
            throw orphan(check.child(), reference, check.fromChild());
        }
    }

    static SqlError orphan(StoredTable child, ConstraintOrIndex.ForeignKey reference, boolean fromChild) {
        return new SqlError(
                fromChild ? "23506" : "23503",
                "Referential integrity constraint violation: \"" + reference.name() + ": a row of " + child.table.name()
                        + " would have no parent in " + reference.parent() + "\".");
    }

    static SqlError duplicate(StoredTable table, ConstraintOrIndex.Index index) {
        return SqlError.duplicate(index.name(), table.table.name(), index.columns());
    }

    static String action(ConstraintOrIndex.ForeignKey reference, RowChange change) {
        return change.row() == null ? reference.onDelete() : reference.onUpdate();
    }

    /** Some values of a row, or null if there is no row or one of them is NULL. */
    private static @Nullable List<@Nullable Object> whole(
            StoredTable table, @Nullable Object @Nullable [] row, int[] places) {
        return row == null || IntStream.of(places).anyMatch(place -> row[place] == null)
                ? null
                : table.held(row, places);
    }

    /** Whether a change inserts or deletes the row, or alters one of these columns. */
    private static boolean moves(RowChange change, int[] places) {
        @Nullable Object[] old = change.old();
        @Nullable Object[] row = change.row();
        for (int place : places) {
            if (old == null || row == null || !Objects.deepEquals(old[place], row[place])) {
                return true;
            }
        }
        return false;
    }
}
