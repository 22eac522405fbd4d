package io.quorate.sql;

import io.quorate.LocalFailureException;
import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Draws;
import io.quorate.sql.engine.Engine;
import io.quorate.sql.engine.RowCost;
import io.quorate.sql.engine.Semantics;
import io.quorate.sql.engine.Session;
import io.quorate.sql.schema.Alteration;
import io.quorate.sql.schema.Draft;
import io.quorate.sql.schema.Rule;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Table;
import io.quorate.sql.schema.View;
import io.quorate.sql.store.PortableEngine;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Applies one definition, such as CREATE or ALTER, to the schema and the engine's tables, either wholly or not at all.
 *
 * <p>Where it can, the engine alters a table in place. Otherwise the table is dropped, created again and refilled, just
 * as a restore would create it. Either way the table must then behave exactly like a restored one, or a replica that
 * restored from a checkpoint would answer differently from the others.
 */
final class Migration {
    /** The open snapshots, which still read the tables as they were before the definition. */
    interface Readers {
        Readers NONE = new Readers() {};

        /**
         * Announces that a table is about to change so that the snapshots can no longer read it.
         *
         * @param discardedBytes the heap that the change would free if no snapshot kept the old table alive
         */
        default void loseTable(String table, long discardedBytes) {}

        /** Closes snapshots until those that remain fit in the memory that is left for them. */
        default void fitMemory() {}
    }

    private final Database database;
    private final Readers snapshots;
    private final Engine engine;
    private final Schema before;
    private final Schema after;
    private final Draft draft;
    private final Semantics semantics;
    private final List<Table> removed;
    private final List<Table> made;
    private final Map<String, List<@Nullable Object[]>> saved = new HashMap<>();

    Migration(Database database, Consumer<Draft> definition, Semantics semantics) {
        this(database, Readers.NONE, definition, semantics);
    }

    Migration(Database database, Readers snapshots, Consumer<Draft> definition, Semantics semantics) {
        this.semantics = semantics;
        this.database = database;
        this.snapshots = snapshots;
        this.engine = database.engine;
        this.before = database.schema;
        this.draft = new Draft(before, semantics.corrected() && engine.dialect().equals(PortableEngine.DIALECT));
        definition.accept(draft);
        this.after = draft.finish();
        this.removed = changed(before, after);
        this.made = changed(after, before);
    }

    /** Whether the snapshots must be suspended while this definition is applied. */
    boolean disturbsSnapshots() {
        return !removed.isEmpty() || (!made.isEmpty() && !engine.createsBesideSnapshots());
    }

    /** Applies the definition. No transaction may be open. The session is used to check that the views still work. */
    void apply(Seed seed, Session session) {
        Counters counters = database.counters.carriedTo(after, draft);
        OrderedDraws draws = new OrderedDraws(seed, counters);
        long growth = SchemaCost.of(after) - database.schemaBytes;
        if (growth > 0) {
            engine.memory().requireRoom(growth);
        }
        Context context = new Context(draws, semantics, engine.memory().budget());
        if (!removed.isEmpty() && made.stream().allMatch(table -> draft.isEmptied(table.name()))) {
            discard(context, session);
        } else if (!alterInPlace(context, session)) {
            rebuild(context, session);
        }
        if (!draft.restarts().isEmpty() || !database.counters.areKeptBy(counters)) {
            database.reservations = new Reservations();
        }
        draws.keep();
        database.counters = counters;
        database.setSchema(after);
    }

    /**
     * Drops or empties tables without copying their rows, so that this works in a full database. Without a copy it
     * cannot be undone, so the views are checked first. Nothing else can refuse it: an emptied table is created as it
     * was, and no other table has a foreign key to it.
     */
    private void discard(Context context, Session session) {
        checkViews(session, context);
        takeReplacedFromSnapshots();
        try {
            replaceTables(context);
        } catch (SqlError e) {
            throw new LocalFailureException("The database could not drop or empty a table", e);
        }
    }

    private boolean alterInPlace(Context context, Session session) {
        Optional<Alteration> change = semantics.corrected() && removed.size() == 1 && made.size() == 1
                ? Alteration.between(removed.get(0), made.get(0))
                : Optional.empty();
        change.ifPresent(found -> takeAlteredFromSnapshots(found.before(), found.dropped()));
        return change.isPresent() && engine.alter(change.get(), after, context, () -> checkViews(session, context));
    }

    private void rebuild(Context context, Session session) {
        engine.memory()
                .requireRoomToCopy(removed.stream()
                        .mapToLong(table -> engine.heapBytes(table.name()))
                        .sum());
        takeReplacedFromSnapshots();
        snapshots.fitMemory();
        for (Table table : removed) {
            List<@Nullable Object[]> rows = new ArrayList<>();
            engine.scan(table, savedColumns(table), rows::add);
            saved.put(table.name(), rows);
        }
        try {
            replaceTables(context);
            checkViews(session, context);
        } catch (LocalFailureException e) {
            throw e;
        } catch (RuntimeException e) {
            undo();
            throw e;
        }
    }

    /**
     * Takes the replaced tables away from the snapshots, and also their child tables, whose foreign keys and indexes
     * are created again.
     */
    private void takeReplacedFromSnapshots() {
        Set<String> names = removed.stream().map(Table::name).collect(Collectors.toSet());
        for (Table table : before.tables().values()) {
            if (names.contains(table.name())) {
                snapshots.loseTable(table.name(), engine.heapBytes(table.name()));
            } else if (table.rules(Rule.Reference.class).stream().anyMatch(to -> names.contains(to.parent()))) {
                takeAlteredFromSnapshots(table, List.of());
            }
        }
    }

    /**
     * Takes away a table that keeps its rows. The snapshots then keep alive only the old indexes of its dropped
     * constraints and of its foreign keys.
     */
    private void takeAlteredFromSnapshots(Table table, List<Rule> dropped) {
        long mostRows = engine.heapBytes(table.name()) / RowCost.ofRow(table);
        long entryBytes = table.rules().stream()
                .filter(rule -> rule instanceof Rule.Reference || dropped.contains(rule))
                .mapToLong(rule -> RowCost.ofIndexEntry(table, rule))
                .sum();
        snapshots.loseTable(table.name(), mostRows * entryBytes);
    }

    private void replaceTables(Context context) {
        removed.forEach(table -> engine.drop(table.name()));
        for (Table table : made) {
            engine.create(table, after, context);
            draft.origin(table.name()).ifPresent(origin -> refill(table, origin, context));
        }
        link(after, made, true);
    }

    private List<Table> changed(Schema from, Schema to) {
        return from.tables().values().stream()
                .filter(table -> !table.equals(to.tables().get(table.name())) || draft.isEmptied(table.name()))
                .toList();
    }

    private void refill(Table table, Draft.Origin origin, Context context) {
        List<String> columns = table.storedColumns().stream()
                .filter(origin.columns()::containsKey)
                .toList();
        List<String> earlier = savedColumns(before.table(origin.table()));
        int[] places = columns.stream()
                .mapToInt(column -> earlier.indexOf(origin.columns().get(column)))
                .toArray();
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (@Nullable Object[] old : saved.getOrDefault(origin.table(), List.of())) {
            @Nullable Object[] row = new Object[places.length];
            Arrays.setAll(row, i -> old[places[i]]);
            rows.add(row);
        }
        engine.load(table, columns, rows, context);
    }

    /** Creates the foreign keys from and to some newly created tables. */
    private void link(Schema schema, List<Table> fresh, boolean verify) {
        Set<String> names = fresh.stream().map(Table::name).collect(Collectors.toSet());
        for (Table table : schema.tables().values()) {
            if (names.contains(table.name())
                    || table.rules(Rule.Reference.class).stream().anyMatch(to -> names.contains(to.parent()))) {
                engine.link(table, verify);
            }
        }
    }

    private void checkViews(Session session, Context context) {
        boolean onlyAdds = removed.isEmpty()
                && before.views().values().stream()
                        .allMatch(view -> isSame(view, after.views().get(view.name())));
        for (View view : after.views().values()) {
            boolean isNew = !isSame(view, before.views().get(view.name()));
            if (isNew || !onlyAdds) {
                SqlError refusal = refusal(view, after, session, context.forChecking());
                if (refusal != null && isNew) {
                    throw refusal;
                }
                if (refusal != null && !isRefusedSinceFirstRelease(view, session, context)) {
                    throw SqlError.invalid("This would break the view " + view.name() + ". " + refusal.getMessage());
                }
            }
        }
    }

    /**
     * Whether a view fails only because the rules have become stricter since release 1.0.0. Such a view was already
     * broken, so it is no reason to refuse this definition.
     */
    private boolean isRefusedSinceFirstRelease(View view, Session session, Context context) {
        Context first = new Context(Draws.PLACEHOLDERS, Semantics.FIRST_RELEASE, Long.MAX_VALUE);
        return context.isCorrected()
                && refusal(view, before, session, context.forChecking()) != null
                && refusal(view, after, session, first) == null;
    }

    private static @Nullable SqlError refusal(View view, Schema schema, Session session, Context context) {
        try (Session.Prepared all = session.prepare(view.selectAll(), List.of(), List.of(), schema, context)) {
            all.describe();
            return null;
        } catch (SqlError e) {
            return e;
        } finally {
            session.rollBack();
        }
    }

    private static boolean isSame(View view, @Nullable View other) {
        return other != null
                && view.columns().equals(other.columns())
                && view.query().text().equals(other.query().text());
    }

    private List<String> savedColumns(Table table) {
        return engine.storesComputedColumns() ? table.columns() : table.storedColumns();
    }

    private void undo() {
        try {
            made.forEach(table -> engine.drop(table.name()));
            for (Table table : removed) {
                engine.create(table, before, Context.unbounded());
                engine.load(
                        table, savedColumns(table), saved.getOrDefault(table.name(), List.of()), Context.unbounded());
            }
            link(before, removed, false);
        } catch (RuntimeException e) {
            throw new LocalFailureException("The database could not undo a definition that failed", e);
        }
    }
}
