package io.quorate.sql.h2.translate;

import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.DataStatement;
import io.quorate.sql.syntax.DataStatementParser;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.QueryBody;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.SqlToken;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Translates INSERT, UPDATE, DELETE and MERGE into H2's SQL. */
final class H2ChangeTranslator {
    private static final int FORMULA_CHARS_PER_STEP = 256;

    private final H2ExpressionTranslator expressions;
    private final TableNameScope scope;
    private final TableDefinition table;

    private H2ChangeTranslator(H2ExpressionTranslator expressions, TableNameScope scope, TableDefinition table) {
        this.expressions = expressions;
        this.scope = scope;
        this.table = table;
    }

    static String write(DataStatement.Change change, DatabaseSchema schema, H2ExpressionTranslator expressions) {
        TableDefinition table = schema.table(change.table());
        expressions.requireExtraStepsPerRow(
                table.formulas().mapToInt(formula -> formula.text().length()).sum() / FORMULA_CHARS_PER_STEP);
        if (expressions.currentRules) {
            expressions.requireExtraStepsPerRow(
                    (int) Math.min(DecimalDivisions.stepsPerRow(table), StatementContext.STATEMENT_STEPS));
        }
        return new H2ChangeTranslator(expressions, new TableNameScope(schema), table).write(change);
    }

    /**
     * Whether the rows are a plain VALUES list. H2 converts such rows one by one to the table's types, and does not
     * first find a common type for each column.
     */
    static boolean isPlainValues(QueryExpression rows) {
        return rows.isOnlyBody() && rows.body() instanceof QueryBody.Values;
    }

    private String write(DataStatement.Change change) {
        String name = SqlToken.quoted(table.name());
        if (change instanceof DataStatement.Insert insert) {
            return "INSERT INTO " + name + rows(insert.columns(), "", insert.rows());
        }
        if (change instanceof DataStatement.Upsert upsert) {
            String key = upsert.key().isEmpty() ? "" : " KEY " + SqlToken.quoted(upsert.key());
            return "MERGE INTO " + name + rows(upsert.columns(), key, upsert.rows());
        }
        if (change instanceof DataStatement.Update update) {
            return "UPDATE " + name + " " + SqlToken.quoted(update.alias()) + assignments(update)
                    + expressions.clause("WHERE", update.where(), scope);
        }
        if (change instanceof DataStatement.Delete delete) {
            return "DELETE FROM " + name + " " + SqlToken.quoted(delete.alias())
                    + expressions.clause("WHERE", delete.where(), scope);
        }
        DataStatement.Merge merge = (DataStatement.Merge) change;
        return "MERGE INTO " + name + " " + SqlToken.quoted(merge.alias()) + " USING "
                + expressions.queries().source(merge.source(), scope) + expressions.clause("ON", merge.on(), scope)
                + merge.cases().stream().map(this::when).collect(Collectors.joining());
    }

    private String when(DataStatement.When when) {
        String then = expressions.clause("AND", when.condition(), scope) + " THEN ";
        if (when.action() instanceof DataStatement.Insert insert) {
            return " WHEN NOT MATCHED" + then + "INSERT" + rows(insert.columns(), "", insert.rows());
        }
        return " WHEN MATCHED" + then
                + (when.action() instanceof DataStatement.Update update ? "UPDATE" + assignments(update) : "DELETE");
    }

    private String rows(List<String> listed, String key, QueryExpression rows) {
        List<String> columns = listed.isEmpty() ? table.columns() : listed;
        if (!isPlainValues(rows) || !(rows.body() instanceof QueryBody.Values values)) {
            columns.forEach(column -> table.field(column).requireSettable());
            return " " + SqlToken.quoted(columns) + key + " "
                    + expressions.queries().ordered(rows, scope, false);
        }
        if (listed.isEmpty() && values.rows().get(0).values().isEmpty()) {
            return " VALUES ()";
        }
        for (int i = 0; i < columns.size(); i++) {
            ColumnDefinition field = table.field(columns.get(i));
            for (Expression.Row row : values.rows()) {
                if (i < row.values().size() && !row.values().get(i).equals(DataStatementParser.DEFAULT)) {
                    field.requireSettable();
                }
            }
        }
        return " " + SqlToken.quoted(columns) + key + " "
                + expressions.queries().values(values, scope);
    }

    private String assignments(DataStatement.Update update) {
        List<String> parts = new ArrayList<>();
        for (DataStatement.Assignment assignment : update.assignments()) {
            ColumnDefinition field = table.field(assignment.column());
            if (!assignment.value().equals(DataStatementParser.DEFAULT)) {
                field.requireSettable();
            }
            parts.add(SqlToken.quoted(field.name()) + " = " + expressions.write(assignment.value(), scope));
        }
        return " SET " + String.join(", ", parts);
    }
}
