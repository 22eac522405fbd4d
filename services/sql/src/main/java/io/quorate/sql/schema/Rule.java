package io.quorate.sql.schema;

import io.quorate.sql.syntax.Formula;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.Token;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A constraint or an index of a table. One that was defined without a name has an empty one, until a {@link Draft} adds
 * it to a table and generates a name.
 */
public sealed interface Rule {
    String name();

    /** The columns of its own table that it covers. */
    List<String> columns();

    Rule named(String name);

    /** This rule after a column of its table has changed its name. */
    Rule renaming(String from, String to);

    /** A primary key or a unique constraint. */
    record Key(String name, List<String> columns, boolean primary) implements Rule {
        @Override
        public Rule named(String to) {
            return new Key(to, columns, primary);
        }

        @Override
        public Rule renaming(String from, String to) {
            return new Key(name, replace(columns, from, to), primary);
        }

        public String sql() {
            return (primary ? "PRIMARY KEY " : "UNIQUE ") + Token.quoted(columns);
        }
    }

    /** A condition on each row. */
    record Check(String name, Formula condition) implements Rule {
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
        public Rule named(String to) {
            return new Check(to, condition);
        }

        @Override
        public Rule renaming(String from, String to) {
            return new Check(name, condition.renaming(from, to));
        }
    }

    /** A foreign key. An action is RESTRICT, CASCADE, SET NULL or SET DEFAULT. */
    record Reference(
            String name,
            List<String> columns,
            String parent,
            List<String> parentColumns,
            String onDelete,
            String onUpdate)
            implements Rule {
        @Override
        public Rule named(String to) {
            return new Reference(to, columns, parent, parentColumns, onDelete, onUpdate);
        }

        @Override
        public Rule renaming(String from, String to) {
            return new Reference(name, replace(columns, from, to), parent, parentColumns, onDelete, onUpdate);
        }

        Reference to(String table, List<String> key) {
            return new Reference(name, columns, table, key, onDelete, onUpdate);
        }

        public String sql() {
            return "FOREIGN KEY " + Token.quoted(columns) + " REFERENCES " + Token.quoted(parent) + " "
                    + Token.quoted(parentColumns) + " ON DELETE " + onDelete + " ON UPDATE " + onUpdate;
        }
    }

    /** An index, with a direction for each column. */
    record Index(String name, List<String> columns, List<Boolean> descending, boolean unique) implements Rule {
        @Override
        public Rule named(String to) {
            return new Index(to, columns, descending, unique);
        }

        @Override
        public Rule renaming(String from, String to) {
            return new Index(name, replace(columns, from, to), descending, unique);
        }

        /** Returns the statement that creates this index under the given name. */
        public String sql(String as, String table) {
            return "CREATE " + (unique ? "UNIQUE " : "") + "INDEX " + Token.quoted(as) + " ON " + Token.quoted(table)
                    + IntStream.range(0, columns.size())
                            .mapToObj(i -> Token.quoted(columns.get(i)) + (descending.get(i) ? " DESC" : ""))
                            .collect(Collectors.joining(", ", " (", ")"));
        }
    }

    static List<String> replace(List<String> names, String from, String to) {
        return names.stream().map(name -> name.equals(from) ? to : name).toList();
    }
}
