package io.quorate.sql.store;

import io.quorate.sql.engine.Context;
import io.quorate.sql.schema.Rule;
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
final class Integrity {
    private static final int WRITE_STEPS = 20;
    private static final int PROBE_STEPS = 10;

    /** One row's change. An insert has no old row, and a delete no new one. */
    record Change(
            @Nullable Object @Nullable [] old, @Nullable Object @Nullable [] row) {}

    private record Round(Stored table, Supplier<List<Change>> changes) {}

    /** Values of a foreign key to check when the statement ends: if a child row has them, a parent row must too. */
    private record Doubt(Stored child, Rule.Reference reference, List<@Nullable Object> values, boolean fromChild) {}

    private final Reader reader;
    private final Cascades cascades;
    private final Deque<Round> rounds = new ArrayDeque<>();
    private final Map<List<Object>, Doubt> doubts = new LinkedHashMap<>();

    Integrity(Reader reader) {
        this.reader = reader;
        this.cascades = new Cascades(reader);
    }

    void apply(Stored table, List<Change> changes) {
        // A queue, since a cascade can be as deep as a table is long.
        rounds.add(new Round(table, () -> changes));
        while (!rounds.isEmpty()) {
            Round round = rounds.remove();
            List<Change> next = round.changes().get();
            write(round.table(), next, true);
            follow(round.table(), next);
        }
        doubts.values().forEach(this::settle);
    }

    /** Writes rows and, if {@code checks} is set, checks their unique keys. It ignores foreign keys. */
    void write(Stored table, List<Change> changes, boolean checks) {
        for (Change change : changes) {
            reader.context.spend(WRITE_STEPS + Stored.bytes(change.row()) / Context.BYTES_PER_STEP);
            if (change.old() != null) {
                boolean stays = change.row() != null && !moves(change, table.key);
                reader.writes.put(table, table.keyOf(change.old()), change.old(), stays ? change.row() : null);
            }
        }
        for (Change change : changes) {
            if (change.row() != null && moves(change, table.key)) {
                Stored.Key key = table.keyOf(change.row());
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
        for (Rule.Index index : table.indexes.subList(table.isKeyed() ? 1 : 0, table.indexes.size())) {
            if (index.unique()) {
                requireUnique(table, index, changes, checks);
            }
        }
    }

    private void requireUnique(Stored table, Rule.Index index, List<Change> changes, boolean checks) {
        int[] places = table.places(index.columns());
        for (Change change : changes) {
            List<@Nullable Object> values = whole(table, change.row(), places);
            if (values != null && moves(change, places)) {
                // The charge is the same whether or not the Bloom filter saves the query, since the filter differs
                // between replicas.
                reader.context.spend(PROBE_STEPS);
                boolean mayRepeat = reader.writes.seen.add(index.name(), new Stored.Key(table.table.name(), values))
                        || table.unfiltered.contains(index.name());
                if (mayRepeat && checks && reader.count(table, places, values) > 1) {
                    throw duplicate(table, index);
                }
            }
        }
    }

    private void follow(Stored table, List<Change> changes) {
        for (Rule.Reference reference : table.references) {
            int[] places = table.places(reference.columns());
            for (Change change : changes) {
                List<@Nullable Object> values = whole(table, change.row(), places);
                if (values != null && moves(change, places)) {
                    doubt(new Doubt(table, reference, values, true));
                }
            }
        }
        List<PortableEngine.Child> children = reader.engine.children(table);
        if (!children.isEmpty() || !table.references.isEmpty()) {
            List<Change> overall = cascades.note(table, changes);
            children.forEach(child -> cascade(table, overall, child.table(), child.reference()));
        }
    }

    private void cascade(Stored parent, List<Change> changes, Stored child, Rule.Reference reference) {
        int[] from = parent.places(reference.parentColumns());
        List<Change> acting = new ArrayList<>();
        for (Change change : changes) {
            List<@Nullable Object> values = whole(parent, change.old(), from);
            if (values != null && moves(change, from)) {
                doubt(new Doubt(child, reference, values, false));
                if (!action(reference, change).equals("RESTRICT")) {
                    acting.add(change);
                }
            }
        }
        if (!acting.isEmpty()) {
            rounds.add(new Round(child, () -> cascades.of(parent, acting, child, reference)));
        }
    }

    private void doubt(Doubt doubt) {
        reader.context.spend(PROBE_STEPS);
        doubts.putIfAbsent(
                List.of(
                        doubt.reference().name(),
                        new Stored.Key(doubt.child().table.name(), doubt.values())),
                doubt);
    }

    private void settle(Doubt doubt) {
        Rule.Reference reference = doubt.reference();
        Stored parent = reader.engine.table(reference.parent());
        if (reader.count(parent, parent.places(reference.parentColumns()), doubt.values()) == 0
                && reader.count(doubt.child(), doubt.child().places(reference.columns()), doubt.values()) > 0) {
            throw orphan(doubt.child(), reference, doubt.fromChild());
        }
    }

    static SqlError orphan(Stored child, Rule.Reference reference, boolean fromChild) {
        return new SqlError(
                fromChild ? "23506" : "23503",
                "Referential integrity constraint violation: \"" + reference.name() + ": a row of " + child.table.name()
                        + " would have no parent in " + reference.parent() + "\".");
    }

    static SqlError duplicate(Stored table, Rule.Index index) {
        return SqlError.duplicate(index.name(), table.table.name(), index.columns());
    }

    static String action(Rule.Reference reference, Change change) {
        return change.row() == null ? reference.onDelete() : reference.onUpdate();
    }

    /** Some values of a row, or null if there is no row or one of them is NULL. */
    private static @Nullable List<@Nullable Object> whole(
            Stored table, @Nullable Object @Nullable [] row, int[] places) {
        return row == null || IntStream.of(places).anyMatch(place -> row[place] == null)
                ? null
                : table.held(row, places);
    }

    /** Whether a change inserts or deletes the row, or alters one of these columns. */
    private static boolean moves(Change change, int[] places) {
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
