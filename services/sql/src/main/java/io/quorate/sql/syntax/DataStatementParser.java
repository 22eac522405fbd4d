package io.quorate.sql.syntax;

import io.quorate.sql.syntax.DataStatement.Assignment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Parses the statements that read and change rows. */
public final class DataStatementParser {
    /** Stands for a column's default in VALUES and SET. */
    public static final Expression DEFAULT = new Expression.Word("DEFAULT");

    private static final Set<String> REFUSED = SqlKeywords.setOf("""
            ANALYZE BACKUP CALL CHECKPOINT DEALLOCATE DECLARE EXEC EXECUTE EXPLAIN GRANT HELP LOCK PREPARE REFRESH RENAME
            REPLACE REVOKE RUNSCRIPT SCRIPT SHOW SHUTDOWN USE""");

    private final TokenCursor in;
    private final ParseFindings found = new ParseFindings();
    private final QueryParser queries;

    private DataStatementParser(TokenCursor in) {
        this.in = in;
        this.queries = new QueryParser(in, found);
    }

    public static ParsedStatement parse(TokenCursor in) {
        DataStatementParser parser = new DataStatementParser(in);
        DataStatement statement = parser.statement();
        if (!(statement instanceof QueryExpression) && (in.at("LIMIT") || in.at("FETCH") || in.at("ORDER"))) {
            throw SqlError.refused("LIMIT or ORDER BY on a change", "choose the rows in a subquery");
        }
        if (in.at("ON", "CONFLICT") || in.at("ON", "DUPLICATE")) {
            throw SqlError.refused("ON " + in.peek(1).text(), "write MERGE");
        }
        in.expectEnd();
        ParseFindings found = parser.found;
        found.requireRowsCompared();
        boolean blind = statement instanceof DataStatement.Insert || statement instanceof QueryExpression;
        return new ParsedStatement(
                statement, found.parameters, !blind || !found.tables.isEmpty(), !found.sequences.isEmpty(), in.chars());
    }

    private DataStatement statement() {
        if (in.accept("INSERT", "INTO")) {
            String table = in.objectName();
            return new DataStatement.Insert(table, columns(), rows());
        }
        if (in.accept("UPDATE")) {
            String table = in.objectName();
            return new DataStatement.Update(table, alias(table), assignments(), queries.clause("WHERE"));
        }
        if (in.accept("DELETE")) {
            in.accept("FROM");
            String table = in.objectName();
            return new DataStatement.Delete(table, alias(table), queries.clause("WHERE"));
        }
        if (in.accept("MERGE", "INTO")) {
            return merge(in.objectName());
        }
        if (in.at("SET")) {
            throw SqlError.refused("SET", "a connection has no settings on the replicas");
        }
        if (in.at(in.peek(0).text()) && REFUSED.contains(in.peek(0).text())) {
            throw SqlError.refused(in.peek(0).text());
        }
        if (!queries.atQuery() && !in.at("(")) {
            throw in.expected("a statement");
        }
        return queries.query();
    }

    private DataStatement merge(String table) {
        if (in.at("(") || in.at("KEY", "(") || queries.atQuery()) {
            List<String> columns = columns();
            List<String> key = in.accept("KEY") ? in.names() : List.of();
            return new DataStatement.Upsert(table, columns, key, rows());
        }
        String alias = alias(table);
        in.expect("USING");
        FromItem source = queries.source();
        in.expect("ON");
        Expression on = queries.expressions().expression();
        List<DataStatement.When> cases = new ArrayList<>();
        do {
            in.expect("WHEN");
            boolean matched = !in.accept("NOT");
            in.expect("MATCHED");
            Expression condition = queries.clause("AND");
            in.expect("THEN");
            cases.add(new DataStatement.When(condition, action(table, alias, matched)));
        } while (in.at("WHEN"));
        return new DataStatement.Merge(table, alias, source, on, cases);
    }

    private DataStatement.Change action(String table, String alias, boolean matched) {
        if (matched) {
            return in.expectAny("UPDATE", "DELETE").equals("UPDATE")
                    ? new DataStatement.Update(table, alias, assignments(), null)
                    : new DataStatement.Delete(table, alias, null);
        }
        in.expect("INSERT");
        List<String> columns = columns();
        in.expect("VALUES");
        return new DataStatement.Insert(table, columns, only(new Expression.Row(in.parenthesized(this::value))));
    }

    private String alias(String table) {
        return Objects.requireNonNullElse(queries.alias(), table);
    }

    private List<String> columns() {
        boolean listed = in.at("(") && !in.at("(", "SELECT") && !in.at("(", "WITH") && !in.at("(", "(");
        return listed && !in.accept("(", ")") ? in.names() : List.of();
    }

    private QueryExpression rows() {
        if (in.accept("DEFAULT", "VALUES") || in.accept("VALUES", "(", ")")) {
            return only(new Expression.Row(List.of()));
        }
        return in.accept("VALUES") ? of(queries.values(this::value)) : queries.subquery();
    }

    private static QueryExpression only(Expression.Row row) {
        return of(new QueryBody.Values(List.of(row)));
    }

    private static QueryExpression of(QueryBody.Values values) {
        return new QueryExpression(List.of(), values, List.of(), null, null, false);
    }

    private List<Assignment> assignments() {
        in.expect("SET");
        return in.list(() -> {
            String column = in.name();
            if (in.accept(".")) {
                column = in.name();
            }
            in.expect("=");
            return new Assignment(column, value());
        });
    }

    private Expression value() {
        return in.accept("DEFAULT") ? DEFAULT : queries.expressions().expression();
    }
}
