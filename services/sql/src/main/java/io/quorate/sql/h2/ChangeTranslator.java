package io.quorate.sql.h2;

import io.quorate.sql.engine.Context;
import io.quorate.sql.schema.Field;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Scope;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.Body;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.Query;
import io.quorate.sql.syntax.Statement;
import io.quorate.sql.syntax.StatementParser;
import io.quorate.sql.syntax.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Translates INSERT, UPDATE, DELETE and MERGE into H2's SQL. */
final class ChangeTranslator {
    private static final int FORMULA_CHARS_PER_STEP = 256;

    private final Translator expressions;
    private final Scope scope;
    private final Table table;

    private ChangeTranslator(Translator expressions, Scope scope, Table table) {
        this.expressions = expressions;
        this.scope = scope;
        this.table = table;
    }

    static String write(Statement.Change change, Schema schema, Translator expressions) {
        Table table = schema.table(change.table());
        expressions.weighAtLeast(
                table.formulas().mapToInt(formula -> formula.text().length()).sum() / FORMULA_CHARS_PER_STEP);
        if (expressions.corrected) {
            expressions.weighAtLeast((int) Math.min(Quotients.stepsPerRow(table), Context.STATEMENT_STEPS));
        }
        return new ChangeTranslator(expressions, new Scope(schema), table).write(change);
    }

    /**
     * Whether the rows are a plain VALUES list. H2 converts such rows one by one to the table's types, and does not
     * first find a common type for each column.
     */
    static boolean isSpelt(Query rows) {
        return rows.isOnlyBody() && rows.body() instanceof Body.Values;
    }

    private String write(Statement.Change change) {
        String name = Token.quoted(table.name());
        if (change instanceof Statement.Insert insert) {
            return "INSERT INTO " + name + rows(insert.columns(), "", insert.rows());
        }
        if (change instanceof Statement.Upsert upsert) {
            String key = upsert.key().isEmpty() ? "" : " KEY " + Token.quoted(upsert.key());
            return "MERGE INTO " + name + rows(upsert.columns(), key, upsert.rows());
        }
        if (change instanceof Statement.Update update) {
            return "UPDATE " + name + " " + Token.quoted(update.alias()) + assignments(update)
                    + expressions.clause("WHERE", update.where(), scope);
        }
        if (change instanceof Statement.Delete delete) {
            return "DELETE FROM " + name + " " + Token.quoted(delete.alias())
                    + expressions.clause("WHERE", delete.where(), scope);
        }
        Statement.Merge merge = (Statement.Merge) change;
        return "MERGE INTO " + name + " " + Token.quoted(merge.alias()) + " USING "
                + expressions.queries().source(merge.source(), scope) + expressions.clause("ON", merge.on(), scope)
                + merge.cases().stream().map(this::when).collect(Collectors.joining());
    }

    private String when(Statement.When when) {
        String then = expressions.clause("AND", when.condition(), scope) + " THEN ";
        if (when.action() instanceof Statement.Insert insert) {
            return " WHEN NOT MATCHED" + then + "INSERT" + rows(insert.columns(), "", insert.rows());
        }
        return " WHEN MATCHED" + then
                + (when.action() instanceof Statement.Update update ? "UPDATE" + assignments(update) : "DELETE");
    }

    private String rows(List<String> listed, String key, Query rows) {
        List<String> columns = listed.isEmpty() ? table.columns() : listed;
        if (!isSpelt(rows) || !(rows.body() instanceof Body.Values values)) {
            columns.forEach(column -> table.field(column).requireSettable());
            return " " + Token.quoted(columns) + key + " "
                    + expressions.queries().ordered(rows, scope, false);
        }
        if (listed.isEmpty() && values.rows().get(0).values().isEmpty()) {
            return " VALUES ()";
        }
        for (int i = 0; i < columns.size(); i++) {
            Field field = table.field(columns.get(i));
            for (Expression.Row row : values.rows()) {
                if (i < row.values().size() && !row.values().get(i).equals(StatementParser.DEFAULT)) {
                    field.requireSettable();
                }
            }
        }
        return " " + Token.quoted(columns) + key + " " + expressions.queries().values(values, scope);
    }

    private String assignments(Statement.Update update) {
        List<String> parts = new ArrayList<>();
        for (Statement.Assignment assignment : update.assignments()) {
            Field field = table.field(assignment.column());
            if (!assignment.value().equals(StatementParser.DEFAULT)) {
                field.requireSettable();
            }
            parts.add(Token.quoted(field.name()) + " = " + expressions.write(assignment.value(), scope));
        }
        return " SET " + String.join(", ", parts);
    }
}
