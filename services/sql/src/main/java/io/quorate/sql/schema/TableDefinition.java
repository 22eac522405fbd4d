package io.quorate.sql.schema;

import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SchemaExpression;
import io.quorate.sql.syntax.SqlError;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The definition of a table. Its constraints and indexes are sorted by name, so two tables are equal whatever the order
 * in which those were added.
 */
public record TableDefinition(
        String name,
        List<ColumnDefinition> fields,
        List<ConstraintOrIndex> rules,
        @Nullable String comment) {
    public TableDefinition {
        fields = List.copyOf(fields);
        rules = rules.stream()
                .sorted(Comparator.comparing(ConstraintOrIndex::name)
                        .thenComparing(rule -> rule instanceof ConstraintOrIndex.Index))
                .toList();
    }

    public List<String> columns() {
        return fields.stream().map(ColumnDefinition::name).toList();
    }

    /** The columns that are not computed from others. */
    public List<String> storedColumns() {
        return fields.stream()
                .filter(field -> !field.isComputed())
                .map(ColumnDefinition::name)
                .toList();
    }

    public Optional<ColumnDefinition> find(String column) {
        return fields.stream().filter(field -> field.name().equals(column)).findFirst();
    }

    public ColumnDefinition field(String column) {
        return find(column)
                .orElseThrow(() -> new SqlError("42S22", "The table " + name + " has no column " + column + "."));
    }

    /** Describes one of its columns as a column of a result. */
    public ResultColumn describe(ColumnDefinition field, String label) {
        DeclaredType type = field.type();
        return new ResultColumn(
                label,
                field.name(),
                name,
                type.type(),
                type.precision(),
                type.scale(),
                field.nullable() ? ResultColumn.Nullability.ALLOWED : ResultColumn.Nullability.NEVER,
                field.identity() != null);
    }

    public <T extends ConstraintOrIndex> List<T> rules(Class<T> kind) {
        return rules.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    /** The columns that are part of a key, an index or a foreign key. */
    public Set<String> indexedColumns() {
        return rules.stream()
                .filter(rule -> !(rule instanceof ConstraintOrIndex.Check))
                .flatMap(rule -> rule.columns().stream())
                .collect(Collectors.toSet());
    }

    public Optional<ConstraintOrIndex.Key> primaryKey() {
        return rules(ConstraintOrIndex.Key.class).stream()
                .filter(ConstraintOrIndex.Key::primary)
                .findFirst();
    }

    /** Returns how many columns order the rows: those of the primary key, or all of them if the table has none. */
    public int keyColumnCount() {
        return primaryKey().map(key -> key.columns().size()).orElse(fields.size());
    }

    /** Finds the primary key or unique constraint on exactly these columns, which a foreign key to them needs. */
    public Optional<ConstraintOrIndex.Key> keyOn(List<String> columns) {
        return rules(ConstraintOrIndex.Key.class).stream()
                .filter(key -> key.columns().size() == columns.size() && columns.containsAll(key.columns()))
                .findFirst();
    }

    TableDefinition withFields(UnaryOperator<Stream<ColumnDefinition>> change) {
        return new TableDefinition(name, change.apply(fields.stream()).toList(), rules, comment);
    }

    TableDefinition withRules(UnaryOperator<Stream<ConstraintOrIndex>> change) {
        return new TableDefinition(name, fields, change.apply(rules.stream()).toList(), comment);
    }

    /** Its defaults, generated columns and checks. */
    public Stream<SchemaExpression> formulas() {
        return Stream.concat(
                fields.stream().map(ColumnDefinition::formula).filter(Objects::nonNull),
                rules(ConstraintOrIndex.Check.class).stream().map(ConstraintOrIndex.Check::condition));
    }
}
