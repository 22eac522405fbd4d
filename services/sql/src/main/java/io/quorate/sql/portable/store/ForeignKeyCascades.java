package io.quorate.sql.portable.store;

import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Works out the changes that ON DELETE and ON UPDATE actions make to child rows during one statement.
 *
 * <p>A child belongs to the parent that it had when the statement began. If it were matched by its current values, it
 * could follow one parent, and then also a second parent whose old key it had just been given.
 */
final class ForeignKeyCascades {
    private final TransactionReader reader;

    /** The rows that the statement has updated, each as it first was and as it is, by its present key. */
    private final Map<StoredTable.Key, ConstraintEnforcer.RowChange> updated = new LinkedHashMap<>();

    ForeignKeyCascades(TransactionReader reader) {
        this.reader = reader;
    }

    /** Records some changes, and returns them with each old row as it was before the statement. */
    List<ConstraintEnforcer.RowChange> note(StoredTable table, List<ConstraintEnforcer.RowChange> changes) {
        List<ConstraintEnforcer.RowChange> overall = new ArrayList<>();
        for (ConstraintEnforcer.RowChange change : changes) {
            ConstraintEnforcer.RowChange earlier =
                    change.old() == null ? null : updated.remove(table.keyOf(change.old()));
            overall.add(earlier == null ? change : new ConstraintEnforcer.RowChange(earlier.old(), change.row()));
        }
        for (ConstraintEnforcer.RowChange change : overall) {
            if (change.old() != null && change.row() != null) {
                updated.put(table.keyOf(change.row()), change);
            }
        }
        return overall;
    }

    /**
     * Returns the changes to a child table that follow from changes to its parent. All children are found before any is
     * changed.
     */
    List<ConstraintEnforcer.RowChange> of(
            StoredTable parent,
            List<ConstraintEnforcer.RowChange> changes,
            StoredTable child,
            ConstraintOrIndex.ForeignKey reference) {
        int[] from = parent.places(reference.parentColumns());
        int[] to = child.places(reference.columns());
        String name = child.table.name();
        reader.context.spend(updated.size());
        Map<StoredTable.Key, List<ConstraintEnforcer.RowChange>> byFirstParent = new HashMap<>();
        updated.forEach((key, change) -> {
            if (key.table().equals(name)) {
                byFirstParent
                        .computeIfAbsent(
                                new StoredTable.Key(name, child.held(Objects.requireNonNull(change.old()), to)),
                                values -> new ArrayList<>())
                        .add(change);
            }
        });
        List<ConstraintEnforcer.RowChange> consequences = new ArrayList<>();
        for (ConstraintEnforcer.RowChange change : changes) {
            List<@Nullable Object> values = parent.held(Objects.requireNonNull(change.old()), from);
            List<ConstraintEnforcer.RowChange> children =
                    new ArrayList<>(byFirstParent.getOrDefault(new StoredTable.Key(name, values), List.of()));
            for (@Nullable Object[] row : reader.find(child, to, values)) {
                if (!updated.containsKey(child.keyOf(row))) {
                    children.add(new ConstraintEnforcer.RowChange(row, row));
                }
            }
            for (ConstraintEnforcer.RowChange soFar : children) {
                follow(child, soFar, reference, change, from).ifPresent(consequences::add);
            }
        }
        return consequences;
    }

    private Optional<ConstraintEnforcer.RowChange> follow(
            StoredTable child,
            ConstraintEnforcer.RowChange soFar,
            ConstraintOrIndex.ForeignKey reference,
            ConstraintEnforcer.RowChange parent,
            int[] from) {
        String action = ConstraintEnforcer.action(reference, parent);
        @Nullable Object[] first = Objects.requireNonNull(soFar.old());
        @Nullable Object[] now = Objects.requireNonNull(soFar.row());
        @Nullable Object[] moved = parent.row();
        if (action.equals("CASCADE") && moved == null) {
            return Optional.of(new ConstraintEnforcer.RowChange(now, null));
        }
        int[] to = child.places(reference.columns());
        @Nullable Object[] row = now.clone();
        for (int i = 0; i < to.length; i++) {
            if (moved == null || !action.equals("CASCADE")) {
                row[to[i]] = action.equals("SET DEFAULT") ? NewRowBuilder.DEFAULT : null;
            } else if (!Objects.deepEquals(moved[from[i]], Objects.requireNonNull(parent.old())[from[i]])) {
                row[to[i]] = moved[from[i]];
            }
        }
        new NewRowBuilder(reader, child).finish(row, true);
        for (int place : to) {
            if (!Objects.deepEquals(first[place], now[place]) && !Objects.deepEquals(now[place], row[place])) {
                throw new SqlError(
                        "27000",
                        "The statement and the foreign key " + reference.name() + " give one column two new values.");
            }
        }
        return Arrays.deepEquals(now, row) ? Optional.empty() : Optional.of(new ConstraintEnforcer.RowChange(now, row));
    }
}
