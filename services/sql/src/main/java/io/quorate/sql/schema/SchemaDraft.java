package io.quorate.sql.schema;

import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SchemaExpression;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A mutable copy of the schema, to which one definition is applied. The original stays untouched, so a definition that
 * fails changes nothing.
 *
 * <p>The draft also records which old table and column each new one takes its rows from, which tables are emptied, and
 * which counters are restarted. The service needs that to carry the data over to the new schema.
 */
public final class SchemaDraft {
    private static final int MAX_OBJECTS = 10_000;
    private static final int MAX_COLUMNS = 1000;
    private static final int MAX_RULES = 256;
    private static final int NAME_STEM_CHARS = 100;

    /**
     * Where a table's rows come from.
     *
     * @param table the table's name before the definition
     * @param columns maps the new name of each kept column to its old name
     */
    public record Origin(String table, Map<String, String> columns) {}

    final SortedMap<String, TableDefinition> tables;
    final SortedMap<String, ViewDefinition> views;
    final SortedMap<String, SequenceDefinition> sequences;

    private final Map<String, Origin> origins = new HashMap<>();
    private final Set<String> emptied = new HashSet<>();
    private final Map<String, Long> restarts = new HashMap<>();
    private final DatabaseSchema before;
    private final boolean restoring;

    /**
     * See {@link DeclaredType#forColumn}. It is always true during a restore, because a dump writes NUMERIC without a size
     * only for a column that keeps its digits.
     */
    private final boolean keepsDigits;

    public SchemaDraft(DatabaseSchema before, boolean keepsDigits) {
        this(before, keepsDigits, false);
    }

    SchemaDraft(DatabaseSchema before, boolean keepsDigits, boolean restoring) {
        this.keepsDigits = keepsDigits;
        this.before = before;
        this.restoring = restoring;
        this.tables = new TreeMap<>(before.tables());
        this.views = new TreeMap<>(before.views());
        this.sequences = new TreeMap<>(before.sequences());
    }

    /** Where the rows of a table come from, unless it is new or emptied. */
    public Optional<Origin> origin(String table) {
        TableDefinition old = before.tables().get(table);
        if (emptied.contains(table) || (old == null && !origins.containsKey(table))) {
            return Optional.empty();
        }
        return Optional.of(origins.computeIfAbsent(table, name -> {
            Map<String, String> columns = new HashMap<>();
            before.table(name).storedColumns().forEach(column -> columns.put(column, column));
            return new Origin(name, columns);
        }));
    }

    public boolean isEmptied(String table) {
        return emptied.contains(table);
    }

    /** Returns the next value of each counter that the definition restarts, by the counter's name. */
    public Map<String, Long> restarts() {
        return restarts;
    }

    /** Checks that the schema is consistent as a whole, and returns it. */
    public DatabaseSchema finish() {
        if (tables.size() + views.size() + sequences.size() > MAX_OBJECTS) {
            throw SqlError.limit("tables, views and sequences", MAX_OBJECTS);
        }
        tables.values().forEach(this::check);
        return new DatabaseSchema(tables, views, sequences);
    }

    /**
     * Whether the definitions come from a dump. Its views list their columns and may refer to views that come later, so
     * they are not resolved.
     */
    boolean isRestoring() {
        return restoring;
    }

    DatabaseSchema before() {
        return before;
    }

    TableDefinition table(String name) {
        TableDefinition table = tables.get(name);
        if (table == null) {
            throw DatabaseSchema.noTable(name);
        }
        return table;
    }

    void put(TableDefinition table) {
        if (table.fields().size() > MAX_COLUMNS) {
            throw SqlError.limit("the columns of a table", MAX_COLUMNS);
        }
        if (table.rules().size() > MAX_RULES) {
            throw SqlError.limit("the constraints and indexes of a table", MAX_RULES);
        }
        tables.put(table.name(), table);
    }

    boolean exists(String name) {
        return tables.containsKey(name) || views.containsKey(name);
    }

    void requireNew(String name) {
        if (exists(name)) {
            throw new SqlError("42S01", "A table or view " + name + " exists already.");
        }
    }

    void addField(String name, ColumnDefinition field) {
        TableDefinition table = table(name);
        requireNewColumn(table, field.name());
        put(table.withFields(fields -> Stream.concat(fields, Stream.of(settled(field)))));
    }

    void changeField(String name, String column, UnaryOperator<ColumnDefinition> change) {
        ColumnDefinition changed = settled(change.apply(table(name).field(column)));
        put(table(name).withFields(fields -> fields.map(field -> field.name().equals(column) ? changed : field)));
    }

    /** Drops a column, and the constraints and indexes that cover only that column. */
    void dropField(String name, String column) {
        ColumnDefinition dropped = table(name).field(column);
        put(table(name)
                .withFields(fields -> fields.filter(field -> !field.equals(dropped)))
                .withRules(rules -> rules.filter(rule -> !rule.columns().equals(List.of(column)))));
        origin(name).ifPresent(origin -> origin.columns().remove(column));
    }

    void renameField(String name, String from, String to) {
        requireNewColumn(table(name), to);
        changeField(name, from, field -> field.named(to));
        put(table(name)
                .withFields(fields -> fields.map(field -> field.formula() == null
                        ? field
                        : field.filledBy(field.formula().renaming(from, to), null, field.always())))
                .withRules(rules -> rules.map(rule -> rule.renaming(from, to))));
        changeReferences(
                name, reference -> reference.to(name, ConstraintOrIndex.replace(reference.parentColumns(), from, to)));
        origin(name).ifPresent(origin -> {
            String earlier = origin.columns().remove(from);
            if (earlier != null) {
                origin.columns().put(to, earlier);
            }
        });
    }

    void renameTable(String from, String to) {
        TableDefinition table = table(from);
        requireNew(to);
        origin(from).ifPresent(origin -> origins.put(to, origin));
        tables.remove(from);
        put(new TableDefinition(to, table.fields(), table.rules(), table.comment()));
        changeReferences(from, reference -> reference.to(to, reference.parentColumns()));
    }

    /**
     * Finds the table that has a constraint or an index of this name. Constraints and indexes have separate namespaces.
     */
    Optional<TableDefinition> owner(String rule, boolean index) {
        return tables.values().stream()
                .filter(table -> table.rules().stream().anyMatch(each -> is(each, rule, index)))
                .findFirst();
    }

    void addRule(String name, ConstraintOrIndex given) {
        ConstraintOrIndex rule = given.name().isEmpty() ? given.named(freshName(name, given)) : given;
        if (owner(rule.name(), rule instanceof ConstraintOrIndex.Index).isPresent()) {
            throw rule instanceof ConstraintOrIndex.Index
                    ? new SqlError("42S11", "An index " + rule.name() + " exists already.")
                    : new SqlError("42710", "A constraint " + rule.name() + " exists already.");
        }
        if (rule instanceof ConstraintOrIndex.Key key && key.primary()) {
            if (table(name).primaryKey().isPresent()) {
                throw SqlError.invalid("The table " + name + " has a primary key already.");
            }
            key.columns().forEach(column -> changeField(name, column, field -> field.nullable(false)));
        }
        ConstraintOrIndex added = rule instanceof ConstraintOrIndex.ForeignKey reference ? resolved(reference) : rule;
        put(table(name).withRules(rules -> Stream.concat(rules, Stream.of(added))));
    }

    ConstraintOrIndex dropRule(TableDefinition table, String name, boolean index) {
        ConstraintOrIndex dropped = table.rules().stream()
                .filter(rule -> is(rule, name, index))
                .findFirst()
                .orElseThrow(() -> new SqlError("42704", table.name() + " has no constraint " + name + "."));
        put(table.withRules(rules -> rules.filter(rule -> !rule.equals(dropped))));
        return dropped;
    }

    /** Drops the foreign keys whose parent table or key no longer exists. */
    void dropDanglingForeignKeys() {
        for (TableDefinition table : List.copyOf(tables.values())) {
            put(table.withRules(rules ->
                    rules.filter(rule -> !(rule instanceof ConstraintOrIndex.ForeignKey to) || hasParentKey(to))));
        }
    }

    /** Drops the views that read from a table or view, and those that read from them. */
    void dropViewsOn(String name) {
        Deque<String> gone = new ArrayDeque<>(List.of(name));
        while (!gone.isEmpty()) {
            String source = gone.remove();
            for (ViewDefinition view : List.copyOf(views.values())) {
                if (view.query().tables().contains(source)) {
                    views.remove(view.name());
                    gone.add(view.name());
                }
            }
        }
    }

    void empty(String name) {
        for (TableDefinition child : tables.values()) {
            for (ConstraintOrIndex.ForeignKey reference : child.rules(ConstraintOrIndex.ForeignKey.class)) {
                if (reference.parent().equals(name) && !child.name().equals(name)) {
                    throw needed(name, "the foreign key " + reference.name() + " of " + child.name());
                }
            }
        }
        emptied.add(table(name).name());
    }

    /** Makes a counter give this value next. */
    void restart(String counter, SequenceDefinition series, long next) {
        if (next < series.min() || next > series.max()) {
            throw SqlError.invalid(counter + " cannot restart outside its bounds.");
        }
        restarts.put(counter, next);
    }

    private ColumnDefinition settled(ColumnDefinition field) {
        return field.typed(field.type().forColumn(keepsDigits));
    }

    private void check(TableDefinition table) {
        if (table.storedColumns().isEmpty()) {
            throw SqlError.invalid("The table " + table.name() + " needs a column that is not generated.");
        }
        table.fields().forEach(field -> check(table, field));
        for (ConstraintOrIndex rule : table.rules()) {
            for (String column : rule.columns()) {
                if (table.find(column).isEmpty()) {
                    throw new SqlError(
                            "42S22", rule.name() + " needs a column " + column + " in " + table.name() + ".");
                }
            }
            if (Set.copyOf(rule.columns()).size() < rule.columns().size()) {
                throw new SqlError("42S21", rule.name() + " names a column twice.");
            }
            if (rule instanceof ConstraintOrIndex.ForeignKey reference && !hasParentKey(reference)) {
                throw needed(
                        "A primary key or unique constraint on " + reference.parent() + " " + reference.parentColumns(),
                        "the foreign key " + rule.name() + " of " + table.name());
            }
        }
        table.rules(ConstraintOrIndex.ForeignKey.class).forEach(reference -> checkTypes(table, reference));
        for (String column :
                table.primaryKey().map(ConstraintOrIndex.Key::columns).orElse(List.of())) {
            if (table.field(column).nullable()) {
                throw SqlError.invalid("The column " + column + " is in the primary key, so it must be NOT NULL.");
            }
        }
    }

    private void check(TableDefinition table, ColumnDefinition field) {
        SchemaExpression formula = field.formula();
        if (formula == null) {
            return;
        }
        for (String sequence : formula.sequences()) {
            if (!sequences.containsKey(sequence)) {
                throw needed("The sequence " + sequence, "the default of " + table.name() + "." + field.name());
            }
        }
        if (formula.columns().stream().anyMatch(column -> table.field(column).isComputed())) {
            throw SqlError.refused("A generated column that names another");
        }
    }

    /**
     * Refuses a foreign key between a text or floating-point column and one of another kind. An engine would convert
     * the values at each check, and that work is not limited.
     */
    private void checkTypes(TableDefinition table, ConstraintOrIndex.ForeignKey reference) {
        for (int i = 0; i < reference.columns().size(); i++) {
            DeclaredType own = table.field(reference.columns().get(i)).type();
            DeclaredType key = table(reference.parent())
                    .field(reference.parentColumns().get(i))
                    .type();
            if (own.isText() != key.isText() || own.isFloat() != key.isFloat()) {
                throw new SqlError(
                        "42804",
                        "The foreign key " + reference.name() + " joins " + own.sql() + " to " + key.sql() + ".");
            }
        }
    }

    private boolean hasParentKey(ConstraintOrIndex.ForeignKey reference) {
        TableDefinition parent = tables.get(reference.parent());
        return parent != null && parent.keyOn(reference.parentColumns()).isPresent();
    }

    private ConstraintOrIndex.ForeignKey resolved(ConstraintOrIndex.ForeignKey reference) {
        TableDefinition parent = table(reference.parent());
        List<String> key = !reference.parentColumns().isEmpty()
                ? reference.parentColumns()
                : parent.primaryKey()
                        .orElseThrow(() -> SqlError.invalid("The table " + parent.name() + " has no primary key."))
                        .columns();
        if (key.size() != reference.columns().size()) {
            throw SqlError.invalid("The foreign key " + reference.name() + " and its key differ in their columns.");
        }
        return reference.to(parent.name(), key);
    }

    private void changeReferences(String parent, UnaryOperator<ConstraintOrIndex.ForeignKey> change) {
        for (TableDefinition table : List.copyOf(tables.values())) {
            put(table.withRules(rules -> rules.map(rule -> rule instanceof ConstraintOrIndex.ForeignKey to
                            && to.parent().equals(parent)
                    ? change.apply(to)
                    : rule)));
        }
    }

    private String freshName(String table, ConstraintOrIndex rule) {
        String stem = rule instanceof ConstraintOrIndex.Key key && key.primary()
                ? table
                : String.join("_", table, String.join("_", rule.columns()));
        String suffix = rule instanceof ConstraintOrIndex.Key key
                ? key.primary() ? "_PKEY" : "_KEY"
                : rule instanceof ConstraintOrIndex.ForeignKey
                        ? "_FKEY"
                        : rule instanceof ConstraintOrIndex.Check ? "_CHECK" : "_IDX";
        int end = Math.min(stem.length(), NAME_STEM_CHARS);
        String base = stem.substring(0, Character.isHighSurrogate(stem.charAt(end - 1)) ? end - 1 : end) + suffix;
        String name = base;
        for (int i = 2; owner(name, rule instanceof ConstraintOrIndex.Index).isPresent(); i++) {
            name = base + i;
        }
        return name;
    }

    private static boolean is(ConstraintOrIndex rule, String name, boolean index) {
        return rule.name().equals(name) && (rule instanceof ConstraintOrIndex.Index) == index;
    }

    private static void requireNewColumn(TableDefinition table, String column) {
        if (table.find(column).isPresent()) {
            throw new SqlError("42S21", "The table " + table.name() + " has a column " + column + " already.");
        }
    }

    private static SqlError needed(String what, String by) {
        return SqlError.invalid(what + " is needed by " + by + ".");
    }
}
