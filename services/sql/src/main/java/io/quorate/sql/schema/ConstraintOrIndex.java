package io.quorate.sql.schema;

import io.quorate.sql.syntax.SchemaExpression;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.SqlToken;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A constraint or an index of a table. One that was defined without a name has an empty one, until a {@link SchemaDraft} adds
 * it to a table and generates a name.
 */
public sealed interface ConstraintOrIndex {
    String name();

    /** The columns of its own table that it covers. */
    List<String> columns();

    ConstraintOrIndex named(String name);

    /** This rule after a column of its table has changed its name. */
    ConstraintOrIndex renaming(String from, String to);

    /** A primary key or a unique constraint. */
    record Key(String name, List<String> columns, boolean primary) implements ConstraintOrIndex {
        @Override
        public ConstraintOrIndex named(String to) {
            return new Key(to, columns, primary);
        }

        @Override
        public ConstraintOrIndex renaming(String from, String to) {
            return new Key(name, replace(columns, from, to), primary);
        }

        public String sql() {
            return (primary ? "PRIMARY KEY " : "UNIQUE ") + SqlToken.quoted(columns);
        }
    }

    /** A condition on each row. */
    record Check(String name, SchemaExpression condition) implements ConstraintOrIndex {
        public Check {
            if (condition.varies()) {
                throw SqlError.refused("The time, randomness or a sequence in a check");
            }
        }

        @Override
        public List<String> columns() {
            return List.copyOf(condition.columns());
        }

        @Override
        public ConstraintOrIndex named(String to) {
            return new Check(to, condition);
        }

        @Override
        public ConstraintOrIndex renaming(String from, String to) {
            return new Check(name, condition.renaming(from, to));
        }
    }

    /** A foreign key. An action is RESTRICT, CASCADE, SET NULL or SET DEFAULT. */
    record ForeignKey(
            String name,
            List<String> columns,
            String parent,
            List<String> parentColumns,
            String onDelete,
            String onUpdate)
            implements ConstraintOrIndex {
        @Override
        public ConstraintOrIndex named(String to) {
            return new ForeignKey(to, columns, parent, parentColumns, onDelete, onUpdate);
        }

        @Override
        public ConstraintOrIndex renaming(String from, String to) {
            return new ForeignKey(name, replace(columns, from, to), parent, parentColumns, onDelete, onUpdate);
        }

        ForeignKey to(String table, List<String> key) {
            return new ForeignKey(name, columns, table, key, onDelete, onUpdate);
        }

        public String sql() {
            return "FOREIGN KEY " + SqlToken.quoted(columns) + " REFERENCES " + SqlToken.quoted(parent) + " "
                    + SqlToken.quoted(parentColumns) + " ON DELETE " + onDelete + " ON UPDATE " + onUpdate;
        }
    }

    /** An index, with a direction for each column. */
    record Index(String name, List<String> columns, List<Boolean> descending, boolean unique)
            implements ConstraintOrIndex {
        @Override
        public ConstraintOrIndex named(String to) {
            return new Index(to, columns, descending, unique);
        }

        @Override
        public ConstraintOrIndex renaming(String from, String to) {
            return new Index(name, replace(columns, from, to), descending, unique);
        }

        /** Returns the statement that creates this index under the given name. */
        public String sql(String as, String table) {
            return "CREATE " + (unique ? "UNIQUE " : "") + "INDEX " + SqlToken.quoted(as) + " ON "
                    + SqlToken.quoted(table)
                    + IntStream.range(0, columns.size())
                            .mapToObj(i -> SqlToken.quoted(columns.get(i)) + (descending.get(i) ? " DESC" : ""))
                            .collect(Collectors.joining(", ", " (", ")"));
        }
    }

    static List<String> replace(List<String> names, String from, String to) {
        return names.stream().map(name -> name.equals(from) ? to : name).toList();
    }
}
