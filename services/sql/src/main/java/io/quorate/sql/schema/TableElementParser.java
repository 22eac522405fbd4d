package io.quorate.sql.schema;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SchemaExpression;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.TokenCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses and collects the columns and constraints of a CREATE TABLE or ALTER TABLE statement. */
final class TableElementParser {
    private static final Map<String, SqlType> SERIALS = Map.of(
            "SMALLSERIAL", SqlType.SMALLINT,
            "SERIAL", SqlType.INTEGER,
            "BIGSERIAL", SqlType.BIGINT,
            "IDENTITY", SqlType.BIGINT);

    final List<ColumnDefinition> fields = new ArrayList<>();
    final List<ConstraintOrIndex> rules = new ArrayList<>();

    private final TokenCursor in;

    TableElementParser(TokenCursor in) {
        this.in = in;
    }

    static boolean atConstraint(TokenCursor in) {
        return Stream.of("CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "CHECK").anyMatch(in::at);
    }

    /** Reads a list in parentheses. */
    void readAll() {
        in.expect("(");
        do {
            readOne();
        } while (in.accept(","));
        in.expect(")");
    }

    void readOne() {
        if (!atConstraint(in)) {
            readField(in.name());
            return;
        }
        String name = in.accept("CONSTRAINT") ? in.objectName() : "";
        if (in.accept("FOREIGN", "KEY")) {
            List<String> columns = in.names();
            in.expect("REFERENCES");
            rules.add(reference(name, columns));
        } else if (!readRule(name, in::names)) {
            throw in.expected("PRIMARY KEY, UNIQUE, FOREIGN KEY or CHECK");
        }
    }

    /** Reads what follows a column's name. */
    void readField(String name) {
        String serial = in.acceptAny("SMALLSERIAL", "SERIAL", "BIGSERIAL", "IDENTITY");
        DeclaredType type =
                serial == null ? DeclaredType.read(in) : DeclaredType.of(Objects.requireNonNull(SERIALS.get(serial)));
        ColumnDefinition field = new ColumnDefinition(name, type, true, null, null, false, null);
        if (serial != null) {
            field = identity(field, false);
        }
        for (ColumnDefinition next = option(field); next != null; next = option(field)) {
            field = next;
        }
        fields.add(field);
    }

    /**
     * Adds the columns and constraints to a table. Foreign keys come last, since one may refer to a key that is listed
     * after it.
     */
    void addTo(SchemaDraft draft, String table) {
        fields.forEach(field -> draft.addField(table, field));
        addRulesTo(draft, table);
    }

    void addRulesTo(SchemaDraft draft, String table) {
        rules.stream()
                .sorted(Comparator.comparing(rule -> rule instanceof ConstraintOrIndex.ForeignKey))
                .forEach(rule -> draft.addRule(table, rule));
    }

    private @Nullable ColumnDefinition option(ColumnDefinition field) {
        String constraint = in.accept("CONSTRAINT") ? in.objectName() : "";
        if (in.accept("NOT", "NULL")) {
            return field.nullable(false);
        }
        if (in.accept("NULL") || readRule(constraint, () -> List.of(field.name()))) {
            return field;
        }
        if (in.accept("REFERENCES")) {
            rules.add(reference(constraint, List.of(field.name())));
            return field;
        }
        if (in.accept("DEFAULT")) {
            return field.filledBy(SchemaExpression.readOperand(in), field.identity(), false);
        }
        if (in.accept("AUTO_INCREMENT") || in.accept("GENERATED", "BY", "DEFAULT", "AS", "IDENTITY")) {
            return identity(field, false);
        }
        if (in.accept("GENERATED", "ALWAYS", "AS", "IDENTITY")) {
            return identity(field, true);
        }
        if (in.accept("GENERATED", "ALWAYS", "AS", "(") || in.accept("AS", "(")) {
            SchemaExpression formula = SchemaExpression.read(in);
            in.expect(")");
            in.accept("STORED");
            return field.filledBy(formula, field.identity(), true);
        }
        if (in.at("ON", "UPDATE")) {
            throw SqlError.refused("ON UPDATE for a column");
        }
        return in.accept("COMMENT") ? field.commented(in.string()) : null;
    }

    private ColumnDefinition identity(ColumnDefinition field, boolean always) {
        return field.filledBy(field.formula(), SequenceOptions.readOptional(in).series(field.type()), always);
    }

    private boolean readRule(String name, Supplier<List<String>> columns) {
        if (in.accept("PRIMARY", "KEY")) {
            rules.add(new ConstraintOrIndex.Key(name, columns.get(), true));
        } else if (in.accept("UNIQUE")) {
            in.accept("NULLS", "DISTINCT");
            rules.add(new ConstraintOrIndex.Key(name, columns.get(), false));
        } else if (in.accept("CHECK", "(")) {
            rules.add(new ConstraintOrIndex.Check(name, SchemaExpression.read(in)));
            in.expect(")");
        } else {
            return false;
        }
        return true;
    }

    private ConstraintOrIndex reference(String name, List<String> columns) {
        String parent = in.objectName();
        List<String> key = in.at("(") ? in.names() : List.of();
        Map<String, String> actions = new HashMap<>();
        while (in.accept("ON")) {
            actions.put(in.expectAny("DELETE", "UPDATE"), action());
        }
        in.accept("NOT", "DEFERRABLE");
        return new ConstraintOrIndex.ForeignKey(
                name,
                columns,
                parent,
                key,
                actions.getOrDefault("DELETE", "RESTRICT"),
                actions.getOrDefault("UPDATE", "RESTRICT"));
    }

    private String action() {
        if (in.accept("NO", "ACTION")) {
            return "RESTRICT";
        }
        return in.accept("SET") ? "SET " + in.expectAny("NULL", "DEFAULT") : in.expectAny("CASCADE", "RESTRICT");
    }
}
