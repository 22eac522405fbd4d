package io.quorate.sql.schema;

import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.Token;
import io.quorate.sql.syntax.Tokens;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tables, views and sequences of the database. It is immutable: a definition makes the next schema through a
 * {@link Draft}.
 */
public record Schema(
        SortedMap<String, Table> tables, SortedMap<String, View> views, SortedMap<String, Series> sequences) {
    public static final Schema EMPTY = new Schema(new TreeMap<>(), new TreeMap<>(), new TreeMap<>());

    public Schema {
        tables = Collections.unmodifiableSortedMap(new TreeMap<>(tables));
        views = Collections.unmodifiableSortedMap(new TreeMap<>(views));
        sequences = Collections.unmodifiableSortedMap(new TreeMap<>(sequences));
    }

    /** The name of a sequence's counter. */
    public static String counter(String sequence) {
        return Token.quoted(sequence);
    }

    /** The name of an identity column's counter. */
    public static String counter(String table, String column) {
        return Token.quoted(table) + "." + Token.quoted(column);
    }

    public static SqlError noTable(String name) {
        return new SqlError("42S02", "There is no table " + name + ".");
    }

    public static SqlError noSequence(String name) {
        return new SqlError("42704", "There is no sequence " + name + ".");
    }

    public Table table(String name) {
        Table table = tables.get(name);
        if (table == null) {
            throw views.containsKey(name) ? SqlError.refused("Changing the view " + name) : noTable(name);
        }
        return table;
    }

    /** Returns the definition of each sequence and identity column, by the name of its counter. */
    public SortedMap<String, Series> counters() {
        SortedMap<String, Series> counters = new TreeMap<>();
        sequences.forEach((name, series) -> counters.put(counter(name), series));
        for (Table table : tables.values()) {
            for (Field field : table.fields()) {
                if (field.identity() != null) {
                    counters.put(counter(table.name(), field.name()), field.identity());
                }
            }
        }
        return counters;
    }

    /**
     * Returns the statements that create this schema. Equal schemas give equal text on any engine, so a checkpoint can
     * hold it.
     */
    public List<String> script() {
        List<String> script = new ArrayList<>();
        List<String> references = new ArrayList<>();
        sequences.forEach((name, series) -> script.add("CREATE SEQUENCE " + Token.quoted(name) + " " + series.sql()));
        for (Table table : tables.values()) {
            String name = Token.quoted(table.name());
            script.add("CREATE TABLE " + name
                    + table.fields().stream().map(Field::sql).collect(Collectors.joining(", ", " (", ")")));
            addComment(script, "TABLE " + name, table.comment());
            for (Rule rule : table.rules()) {
                String add = "ALTER TABLE " + name + " ADD CONSTRAINT " + Token.quoted(rule.name()) + " ";
                if (rule instanceof Rule.Key key) {
                    script.add(add + key.sql());
                } else if (rule instanceof Rule.Check check) {
                    script.add(add + "CHECK (" + check.condition().text() + ")");
                } else if (rule instanceof Rule.Index index) {
                    script.add(index.sql(index.name(), table.name()));
                } else {
                    references.add(add + ((Rule.Reference) rule).sql());
                }
            }
        }
        script.addAll(references);
        for (View view : views.values()) {
            String name = Token.quoted(view.name());
            script.add("CREATE VIEW " + name + " " + Token.quoted(view.columns()) + " AS "
                    + view.query().text());
            addComment(script, "VIEW " + name, view.comment());
        }
        return script;
    }

    /** Rebuilds a schema from its {@link #script}. */
    public static Schema of(List<String> script) {
        Draft draft = new Draft(EMPTY, true, true);
        script.forEach(text -> DefinitionParser.parse(new Tokens(text)).accept(draft));
        return draft.finish();
    }

    private static void addComment(List<String> script, String subject, @Nullable String comment) {
        if (comment != null) {
            script.add("COMMENT ON " + subject + " IS " + Token.literal(comment));
        }
    }
}
