package io.quorate.sql.schema;

import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SchemaExpression;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.TokenCursor;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Parses what follows {@code ALTER TABLE name}. */
final class AlterTableParser {
    private final TokenCursor in;
    private final String table;

    AlterTableParser(TokenCursor in, String table) {
        this.in = in;
        this.table = table;
    }

    Consumer<SchemaDraft> action() {
        if (in.accept("ADD")) {
            return add();
        }
        if (in.accept("DROP")) {
            return drop();
        }
        if (in.accept("RENAME")) {
            return rename();
        }
        if (in.accept("ALTER")) {
            in.accept("COLUMN");
            return alterColumn(in.name());
        }
        throw in.refusedAfter("ALTER TABLE ..");
    }

    private Consumer<SchemaDraft> add() {
        TableElementParser elements = new TableElementParser(in);
        in.accept("COLUMN");
        boolean optional = in.accept("IF", "NOT", "EXISTS");
        if (in.at("(")) {
            elements.readAll();
        } else {
            elements.readOne();
        }
        if (in.at("FIRST") || in.at("BEFORE") || in.at("AFTER")) {
            throw in.refusedAfter("ADD COLUMN ..");
        }
        return draft -> {
            List<String> present = draft.table(table).columns();
            if (!optional || elements.fields.stream().noneMatch(field -> present.contains(field.name()))) {
                elements.addTo(draft, table);
            }
        };
    }

    private Consumer<SchemaDraft> drop() {
        Consumer<SchemaDraft> drop;
        if (in.accept("PRIMARY", "KEY")) {
            drop = draft -> {
                ConstraintOrIndex key = draft.table(table)
                        .primaryKey()
                        .orElseThrow(() -> SqlError.invalid("The table " + table + " has no primary key."));
                draft.dropRule(draft.table(table), key.name(), false);
            };
        } else if (in.accept("CONSTRAINT")) {
            boolean optional = in.accept("IF", "EXISTS");
            String name = in.objectName();
            drop = draft -> {
                if (!optional || draft.owner(name, false).isPresent()) {
                    draft.dropRule(draft.table(table), name, false);
                }
            };
        } else {
            in.accept("COLUMN");
            boolean optional = in.accept("IF", "EXISTS");
            List<String> columns = in.at("(") ? in.names() : List.of(in.name());
            drop = draft -> columns.stream()
                    .filter(column ->
                            !optional || draft.table(table).find(column).isPresent())
                    .forEach(column -> draft.dropField(table, column));
        }
        return DefinitionParser.cascades(in) ? drop.andThen(SchemaDraft::dropDanglingForeignKeys) : drop;
    }

    private Consumer<SchemaDraft> rename() {
        if (in.accept("TO")) {
            String to = in.objectName();
            return draft -> draft.renameTable(table, to);
        }
        boolean constraint = "CONSTRAINT".equals(in.acceptAny("CONSTRAINT", "COLUMN"));
        String from = in.name();
        in.expect("TO");
        String to = in.name();
        return constraint
                ? draft -> draft.addRule(
                        table, draft.dropRule(draft.table(table), from, false).named(to))
                : draft -> draft.renameField(table, from, to);
    }

    private Consumer<SchemaDraft> alterColumn(String column) {
        if (in.accept("RENAME", "TO")) {
            String to = in.name();
            return draft -> draft.renameField(table, column, to);
        }
        if (in.at("RESTART") || in.at("SET", "INCREMENT")) {
            SequenceOptions options = SequenceOptions.read(in);
            return draft -> draft.changeField(table, column, field -> {
                if (field.identity() == null) {
                    throw SqlError.invalid("The column " + column + " is not an identity column.");
                }
                SequenceDefinition series =
                        options.alter(field.identity(), draft, DatabaseSchema.counter(table, column));
                return field.filledBy(null, series, field.always());
            });
        }
        UnaryOperator<ColumnDefinition> change = columnChange();
        return change == null ? redefinition(column) : draft -> draft.changeField(table, column, change);
    }

    private @Nullable UnaryOperator<ColumnDefinition> columnChange() {
        if (in.accept("SET", "NOT", "NULL")) {
            return field -> field.nullable(false);
        }
        if (in.accept("DROP", "NOT", "NULL") || in.accept("SET", "NULL")) {
            return field -> field.nullable(true);
        }
        if (in.accept("SET", "DEFAULT")) {
            SchemaExpression formula = SchemaExpression.readOperand(in);
            return field -> stored(field).filledBy(formula, field.identity(), false);
        }
        if (in.accept("DROP", "DEFAULT")) {
            return field -> stored(field).filledBy(null, field.identity(), field.always());
        }
        if (in.accept("DROP", "IDENTITY")) {
            return field -> stored(field).filledBy(field.formula(), null, false);
        }
        if (in.accept("SET", "DATA", "TYPE") || in.accept("TYPE")) {
            DeclaredType type = DeclaredType.read(in);
            return field -> retyped(field, type);
        }
        if (in.at("SET") || in.at("DROP")) {
            throw in.refusedAfter("ALTER COLUMN .. " + in.expectAny("SET", "DROP"));
        }
        return null;
    }

    /** Parses a new definition of an existing column. Properties that it does not mention are kept. */
    private Consumer<SchemaDraft> redefinition(String column) {
        TableElementParser elements = new TableElementParser(in);
        elements.readField(column);
        ColumnDefinition given = elements.fields.get(0);
        boolean saysNull = in.since(in.mark() - 1).get(0).text().equals("NULL") && given.formula() == null;
        return draft -> {
            draft.changeField(table, column, old -> {
                ColumnDefinition field = retyped(old, given.type());
                if (given.formula() != null || given.identity() != null) {
                    field = stored(field).filledBy(given.formula(), given.identity(), given.always());
                }
                field = given.comment() == null ? field : field.commented(given.comment());
                return field.nullable(given.nullable() && (saysNull || field.nullable()));
            });
            elements.addRulesTo(draft, table);
        };
    }

    /**
     * Changes a column's type. If its identity could count up to the old type's maximum, it can now count up to the new
     * type's.
     */
    private static ColumnDefinition retyped(ColumnDefinition field, DeclaredType type) {
        SequenceDefinition old = field.identity();
        if (old == null
                || old.max() != new SequenceOptions().series(field.type()).max()) {
            return field.typed(type);
        }
        long max = new SequenceOptions().series(type).max();
        return field.typed(type)
                .filledBy(
                        null,
                        new SequenceDefinition(old.start(), old.increment(), old.min(), max, old.cycles()),
                        field.always());
    }

    private static ColumnDefinition stored(ColumnDefinition field) {
        if (field.isComputed()) {
            throw SqlError.refused("Changing how the generated column " + field.name() + " is filled");
        }
        return field;
    }
}
