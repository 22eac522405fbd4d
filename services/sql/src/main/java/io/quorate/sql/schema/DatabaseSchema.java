package io.quorate.sql.schema;

import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.SqlToken;
import io.quorate.sql.syntax.TokenCursor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tables, views and sequences of the database. It is immutable: a definition makes the next schema through a
 * {@link SchemaDraft}.
 */
public record DatabaseSchema(
        SortedMap<String, TableDefinition> tables,
        SortedMap<String, ViewDefinition> views,
        SortedMap<String, SequenceDefinition> sequences) {
    public static final DatabaseSchema EMPTY = new DatabaseSchema(new TreeMap<>(), new TreeMap<>(), new TreeMap<>());

    public DatabaseSchema {
        tables = Collections.unmodifiableSortedMap(new TreeMap<>(tables));
        views = Collections.unmodifiableSortedMap(new TreeMap<>(views));
        sequences = Collections.unmodifiableSortedMap(new TreeMap<>(sequences));
    }

    /** The name of a sequence's counter. */
    public static String counter(String sequence) {
        return SqlToken.quoted(sequence);
    }

    /** The name of an identity column's counter. */
    public static String counter(String table, String column) {
        return SqlToken.quoted(table) + "." + SqlToken.quoted(column);
    }

    public static SqlError noTable(String name) {
        return new SqlError("42S02", "There is no table " + name + ".");
    }

    public static SqlError noSequence(String name) {
        return new SqlError("42704", "There is no sequence " + name + ".");
    }

    public TableDefinition table(String name) {
        TableDefinition table = tables.get(name);
        if (table == null) {
            throw views.containsKey(name) ? SqlError.refused("Changing the view " + name) : noTable(name);
        }
        return table;
    }

    /** Returns the definition of each sequence and identity column, by the name of its counter. */
    public SortedMap<String, SequenceDefinition> counters() {
        SortedMap<String, SequenceDefinition> counters = new TreeMap<>();
        sequences.forEach((name, series) -> counters.put(counter(name), series));
        for (TableDefinition table : tables.values()) {
            for (ColumnDefinition field : table.fields()) {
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
        sequences.forEach(
                (name, series) -> script.add("CREATE SEQUENCE " + SqlToken.quoted(name) + " " + series.sql()));
        for (TableDefinition table : tables.values()) {
            String name = SqlToken.quoted(table.name());
            script.add("CREATE TABLE " + name
                    + table.fields().stream().map(ColumnDefinition::sql).collect(Collectors.joining(", ", " (", ")")));
            addComment(script, "TABLE " + name, table.comment());
            for (ConstraintOrIndex rule : table.rules()) {
                String add = "ALTER TABLE " + name + " ADD CONSTRAINT " + SqlToken.quoted(rule.name()) + " ";
                if (rule instanceof ConstraintOrIndex.Key key) {
                    script.add(add + key.sql());
                } else if (rule instanceof ConstraintOrIndex.Check check) {
                    script.add(add + "CHECK (" + check.condition().text() + ")");
                } else if (rule instanceof ConstraintOrIndex.Index index) {
                    script.add(index.sql(index.name(), table.name()));
                } else {
                    references.add(add + ((ConstraintOrIndex.ForeignKey) rule).sql());
                }
            }
        }
        script.addAll(references);
        for (ViewDefinition view : views.values()) {
            String name = SqlToken.quoted(view.name());
            script.add("CREATE VIEW " + name + " " + SqlToken.quoted(view.columns()) + " AS "
                    + view.query().text());
            addComment(script, "VIEW " + name, view.comment());
        }
        return script;
    }

    /** Rebuilds a schema from its {@link #script}. */
    public static DatabaseSchema of(List<String> script) {
        SchemaDraft draft = new SchemaDraft(EMPTY, true, true);
        script.forEach(text -> DefinitionParser.parse(new TokenCursor(text)).accept(draft));
        return draft.finish();
    }

    private static void addComment(List<String> script, String subject, @Nullable String comment) {
        if (comment != null) {
            script.add("COMMENT ON " + subject + " IS " + SqlToken.literal(comment));
        }
    }
}
