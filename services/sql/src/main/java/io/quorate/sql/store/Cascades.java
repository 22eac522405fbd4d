package io.quorate.sql.store;

import io.quorate.sql.schema.Rule;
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
final class Cascades {
    private final Reader reader;

    /** The rows that the statement has updated, each as it first was and as it is, by its present key. */
    private final Map<Stored.Key, Integrity.Change> updated = new LinkedHashMap<>();

    Cascades(Reader reader) {
        this.reader = reader;
    }

    /** Records some changes, and returns them with each old row as it was before the statement. */
    List<Integrity.Change> note(Stored table, List<Integrity.Change> changes) {
        List<Integrity.Change> overall = new ArrayList<>();
        for (Integrity.Change change : changes) {
            Integrity.Change earlier = change.old() == null ? null : updated.remove(table.keyOf(change.old()));
            overall.add(earlier == null ? change : new Integrity.Change(earlier.old(), change.row()));
        }
        for (Integrity.Change change : overall) {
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
    List<Integrity.Change> of(Stored parent, List<Integrity.Change> changes, Stored child, Rule.Reference reference) {
        int[] from = parent.places(reference.parentColumns());
        int[] to = child.places(reference.columns());
        String name = child.table.name();
        reader.context.spend(updated.size());
        Map<Stored.Key, List<Integrity.Change>> byFirstParent = new HashMap<>();
        updated.forEach((key, change) -> {
            if (key.table().equals(name)) {
                byFirstParent
                        .computeIfAbsent(
                                new Stored.Key(name, child.held(Objects.requireNonNull(change.old()), to)),
                                values -> new ArrayList<>())
                        .add(change);
            }
        });
        List<Integrity.Change> consequences = new ArrayList<>();
        for (Integrity.Change change : changes) {
            List<@Nullable Object> values = parent.held(Objects.requireNonNull(change.old()), from);
            List<Integrity.Change> children =
                    new ArrayList<>(byFirstParent.getOrDefault(new Stored.Key(name, values), List.of()));
            for (@Nullable Object[] row : reader.find(child, to, values)) {
                if (!updated.containsKey(child.keyOf(row))) {
                    children.add(new Integrity.Change(row, row));
                }
            }
            for (Integrity.Change soFar : children) {
                follow(child, soFar, reference, change, from).ifPresent(consequences::add);
            }
        }
        return consequences;
    }

    private Optional<Integrity.Change> follow(
            Stored child, Integrity.Change soFar, Rule.Reference reference, Integrity.Change parent, int[] from) {
        String action = Integrity.action(reference, parent);
        @Nullable Object[] first = Objects.requireNonNull(soFar.old());
        @Nullable Object[] now = Objects.requireNonNull(soFar.row());
        @Nullable Object[] moved = parent.row();
        if (action.equals("CASCADE") && moved == null) {
            return Optional.of(new Integrity.Change(now, null));
        }
        int[] to = child.places(reference.columns());
        @Nullable Object[] row = now.clone();
        for (int i = 0; i < to.length; i++) {
            if (moved == null || !action.equals("CASCADE")) {
                row[to[i]] = action.equals("SET DEFAULT") ? RowMaker.DEFAULT : null;
            } else if (!Objects.deepEquals(moved[from[i]], Objects.requireNonNull(parent.old())[from[i]])) {
                row[to[i]] = moved[from[i]];
            }
        }
        new RowMaker(reader, child).finish(row, true);
        for (int place : to) {
            if (!Objects.deepEquals(first[place], now[place]) && !Objects.deepEquals(now[place], row[place])) {
                throw new SqlError(
                        "27000",
                        "The statement and the foreign key " + reference.name() + " give one column two new values.");
            }
        }
        return Arrays.deepEquals(now, row) ? Optional.empty() : Optional.of(new Integrity.Change(now, row));
    }
}
