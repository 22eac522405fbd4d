package io.quorate.sql.state;

import io.quorate.LocalFailureException;
import io.quorate.sql.engine.AgreedValueSource;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.RowHeapCost;
import io.quorate.sql.engine.SqlEngine;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.portable.store.PortableEngine;
import io.quorate.sql.reservation.AutoCommitValueSource;
import io.quorate.sql.reservation.OpenReservations;
import io.quorate.sql.reservation.SequenceCounters;
import io.quorate.sql.reservation.TimeAndRandomSeed;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.InPlaceAlteration;
import io.quorate.sql.schema.SchemaDraft;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.schema.ViewDefinition;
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
public final class SchemaMigration {
    /** The open snapshots, which still read the tables as they were before the definition. */
    public interface SnapshotReaders {
        SnapshotReaders NONE = new SnapshotReaders() {};

        /**
         * Announces that a table is about to change so that the snapshots can no longer read it.
         *
         * @param discardedBytes the heap that the change would free if no snapshot kept the old table alive
         */
        default void loseTable(String table, long discardedBytes) {}

        /** Closes snapshots until those that remain fit in the memory that is left for them. */
        default void fitMemory() {}
    }

    private final DatabaseState database;
    private final SnapshotReaders snapshots;
    private final SqlEngine engine;
    private final DatabaseSchema before;
    private final DatabaseSchema after;
    private final SchemaDraft draft;
    private final StatementSemantics semantics;
    private final List<TableDefinition> removed;
    private final List<TableDefinition> made;
    private final Map<String, List<@Nullable Object[]>> saved = new HashMap<>();

    public SchemaMigration(DatabaseState database, Consumer<SchemaDraft> definition, StatementSemantics semantics) {
        this(database, SnapshotReaders.NONE, definition, semantics);
    }

    public SchemaMigration(
            DatabaseState database,
            SnapshotReaders snapshots,
            Consumer<SchemaDraft> definition,
            StatementSemantics semantics) {
        this.semantics = semantics;
        this.database = database;
        this.snapshots = snapshots;
        this.engine = database.engine;
        this.before = database.schema;
        this.draft = new SchemaDraft(
                before, semantics.currentRules() && engine.dialect().equals(PortableEngine.DIALECT));
        definition.accept(draft);
        this.after = draft.finish();
        this.removed = changed(before, after);
        this.made = changed(after, before);
    }

    /** Whether the snapshots must be suspended while this definition is applied. */
    public boolean disturbsSnapshots() {
        return !removed.isEmpty() || (!made.isEmpty() && !engine.createsBesideSnapshots());
    }

    /** Applies the definition. No transaction may be open. The session is used to check that the views still work. */
    public void apply(TimeAndRandomSeed seed, EngineSession session) {
        SequenceCounters counters = database.counters.carriedTo(after, draft);
        AutoCommitValueSource draws = new AutoCommitValueSource(seed, counters);
        long growth = SchemaHeapCost.of(after) - database.schemaBytes;
        if (growth > 0) {
            engine.memory().requireRoom(growth);
        }
        StatementContext context =
                new StatementContext(draws, semantics, engine.memory().budget());
        if (!removed.isEmpty() && made.stream().allMatch(table -> draft.isEmptied(table.name()))) {
            discard(context, session);
        } else if (!alterInPlace(context, session)) {
            rebuild(context, session);
        }
        if (!draft.restarts().isEmpty() || !database.counters.areKeptBy(counters)) {
            database.reservations = new OpenReservations();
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
    private void discard(StatementContext context, EngineSession session) {
        checkViews(session, context);
        takeReplacedFromSnapshots();
        try {
            replaceTables(context);
        } catch (SqlError e) {
            throw new LocalFailureException("The database could not drop or empty a table", e);
        }
    }

    private boolean alterInPlace(StatementContext context, EngineSession session) {
        Optional<InPlaceAlteration> change = semantics.currentRules() && removed.size() == 1 && made.size() == 1
                ? InPlaceAlteration.between(removed.get(0), made.get(0))
                : Optional.empty();
        change.ifPresent(found -> takeAlteredFromSnapshots(found.before(), found.dropped()));
        return change.isPresent() && engine.alter(change.get(), after, context, () -> checkViews(session, context));
    }

    private void rebuild(StatementContext context, EngineSession session) {
        engine.memory()
                .requireRoomToCopy(removed.stream()
                        .mapToLong(table -> engine.heapBytes(table.name()))
                        .sum());
        takeReplacedFromSnapshots();
        snapshots.fitMemory();
        for (TableDefinition table : removed) {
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
        Set<String> names = removed.stream().map(TableDefinition::name).collect(Collectors.toSet());
        for (TableDefinition table : before.tables().values()) {
            if (names.contains(table.name())) {
                snapshots.loseTable(table.name(), engine.heapBytes(table.name()));
            } else if (table.rules(ConstraintOrIndex.ForeignKey.class).stream()
                    .anyMatch(to -> names.contains(to.parent()))) {
                takeAlteredFromSnapshots(table, List.of());
            }
        }
    }

    /**
     * Takes away a table that keeps its rows. The snapshots then keep alive only the old indexes of its dropped
     * constraints and of its foreign keys.
     */
    private void takeAlteredFromSnapshots(TableDefinition table, List<ConstraintOrIndex> dropped) {
        long mostRows = engine.heapBytes(table.name()) / RowHeapCost.ofRow(table);
        long entryBytes = table.rules().stream()
                .filter(rule -> rule instanceof ConstraintOrIndex.ForeignKey || dropped.contains(rule))
                .mapToLong(rule -> RowHeapCost.ofIndexEntry(table, rule))
                .sum();
        snapshots.loseTable(table.name(), mostRows * entryBytes);
    }

    private void replaceTables(StatementContext context) {
        removed.forEach(table -> engine.drop(table.name()));
        for (TableDefinition table : made) {
            engine.create(table, after, context);
            draft.origin(table.name()).ifPresent(origin -> refill(table, origin, context));
        }
        link(after, made, true);
    }

    private List<TableDefinition> changed(DatabaseSchema from, DatabaseSchema to) {
        return from.tables().values().stream()
                .filter(table -> !table.equals(to.tables().get(table.name())) || draft.isEmptied(table.name()))
                .toList();
    }

    private void refill(TableDefinition table, SchemaDraft.Origin origin, StatementContext context) {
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
    private void link(DatabaseSchema schema, List<TableDefinition> fresh, boolean verify) {
        Set<String> names = fresh.stream().map(TableDefinition::name).collect(Collectors.toSet());
        for (TableDefinition table : schema.tables().values()) {
            if (names.contains(table.name())
                    || table.rules(ConstraintOrIndex.ForeignKey.class).stream()
                            .anyMatch(to -> names.contains(to.parent()))) {
                engine.link(table, verify);
            }
        }
    }

    private void checkViews(EngineSession session, StatementContext context) {
        boolean onlyAdds = removed.isEmpty()
                && before.views().values().stream()
                        .allMatch(view -> isSame(view, after.views().get(view.name())));
        for (ViewDefinition view : after.views().values()) {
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
    private boolean isRefusedSinceFirstRelease(ViewDefinition view, EngineSession session, StatementContext context) {
        StatementContext first =
                new StatementContext(AgreedValueSource.PLACEHOLDERS, StatementSemantics.FIRST_RELEASE, Long.MAX_VALUE);
        return context.usesCurrentRules()
                && refusal(view, before, session, context.forChecking()) != null
                && refusal(view, after, session, first) == null;
    }

    private static @Nullable SqlError refusal(
            ViewDefinition view, DatabaseSchema schema, EngineSession session, StatementContext context) {
        try (EngineSession.Prepared all = session.prepare(view.selectAll(), List.of(), List.of(), schema, context)) {
            all.describe();
            return null;
        } catch (SqlError e) {
            return e;
        } finally {
            session.rollBack();
        }
    }

    private static boolean isSame(ViewDefinition view, @Nullable ViewDefinition other) {
        return other != null
                && view.columns().equals(other.columns())
                && view.query().text().equals(other.query().text());
    }

    private List<String> savedColumns(TableDefinition table) {
        return engine.storesComputedColumns() ? table.columns() : table.storedColumns();
    }

    private void undo() {
        try {
            made.forEach(table -> engine.drop(table.name()));
            for (TableDefinition table : removed) {
                engine.create(table, before, StatementContext.unbounded());
                engine.load(
                        table,
                        savedColumns(table),
                        saved.getOrDefault(table.name(), List.of()),
                        StatementContext.unbounded());
            }
            link(before, removed, false);
        } catch (RuntimeException e) {
            throw new LocalFailureException("The database could not undo a definition that failed", e);
        }
    }
}
