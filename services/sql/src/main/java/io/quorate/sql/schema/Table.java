package io.quorate.sql.schema;

import io.quorate.jdbc.protocol.Column;
import io.quorate.sql.syntax.DataType;
import io.quorate.sql.syntax.Formula;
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
public record Table(
        String name,
        List<Field> fields,
        List<Rule> rules,
        @Nullable String comment) {
    public Table {
        fields = List.copyOf(fields);
        rules = rules.stream()
                .sorted(Comparator.comparing(Rule::name).thenComparing(rule -> rule instanceof Rule.Index))
                .toList();
    }

    public List<String> columns() {
        return fields.stream().map(Field::name).toList();
    }

    /** The columns that are not computed from others. */
    public List<String> storedColumns() {
        return fields.stream()
                .filter(field -> !field.isComputed())
                .map(Field::name)
                .toList();
    }

    public Optional<Field> find(String column) {
        return fields.stream().filter(field -> field.name().equals(column)).findFirst();
    }

    public Field field(String column) {
        return find(column)
                .orElseThrow(() -> new SqlError("42S22", "The table " + name + " has no column " + column + "."));
    }

    /** Describes one of its columns as a column of a result. */
    public Column describe(Field field, String label) {
        DataType type = field.type();
        return new Column(
                label,
                field.name(),
                name,
                type.type(),
                type.precision(),
                type.scale(),
                field.nullable() ? Column.Nullability.ALLOWED : Column.Nullability.NEVER,
                field.identity() != null);
    }

    public <T extends Rule> List<T> rules(Class<T> kind) {
        return rules.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    /** The columns that are part of a key, an index or a foreign key. */
    public Set<String> indexedColumns() {
        return rules.stream()
                .filter(rule -> !(rule instanceof Rule.Check))
                .flatMap(rule -> rule.columns().stream())
                .collect(Collectors.toSet());
    }

    public Optional<Rule.Key> primaryKey() {
        return rules(Rule.Key.class).stream().filter(Rule.Key::primary).findFirst();
    }

    /** Returns how many columns order the rows: those of the primary key, or all of them if the table has none. */
    public int keyColumnCount() {
        return primaryKey().map(key -> key.columns().size()).orElse(fields.size());
    }

    /** Finds the primary key or unique constraint on exactly these columns, which a foreign key to them needs. */
    public Optional<Rule.Key> keyOn(List<String> columns) {
        return rules(Rule.Key.class).stream()
                .filter(key -> key.columns().size() == columns.size() && columns.containsAll(key.columns()))
                .findFirst();
    }

    Table withFields(UnaryOperator<Stream<Field>> change) {
        return new Table(name, change.apply(fields.stream()).toList(), rules, comment);
    }

    Table withRules(UnaryOperator<Stream<Rule>> change) {
        return new Table(name, fields, change.apply(rules.stream()).toList(), comment);
    }

    /** Its defaults, generated columns and checks. */
    public Stream<Formula> formulas() {
        return Stream.concat(
                fields.stream().map(Field::formula).filter(Objects::nonNull),
                rules(Rule.Check.class).stream().map(Rule.Check::condition));
    }
}
