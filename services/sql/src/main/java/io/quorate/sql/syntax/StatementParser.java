package io.quorate.sql.syntax;

import io.quorate.sql.syntax.Statement.Assignment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Parses the statements that read and change rows. */
public final class StatementParser {
    /** Stands for a column's default in VALUES and SET. */
    public static final Expression DEFAULT = new Expression.Word("DEFAULT");

    private static final Set<String> REFUSED = Keywords.setOf("""
            ANALYZE BACKUP CALL CHECKPOINT DEALLOCATE DECLARE EXEC EXECUTE EXPLAIN GRANT HELP LOCK PREPARE REFRESH RENAME
            REPLACE REVOKE RUNSCRIPT SCRIPT SHOW SHUTDOWN USE""");

    private final Tokens in;
    private final Findings found = new Findings();
    private final QueryParser queries;

    private StatementParser(Tokens in) {
        this.in = in;
        this.queries = new QueryParser(in, found);
    }

    public static Parsed parse(Tokens in) {
        StatementParser parser = new StatementParser(in);
        Statement statement = parser.statement();
        if (!(statement instanceof Query) && (in.at("LIMIT") || in.at("FETCH") || in.at("ORDER"))) {
            throw SqlError.refused("LIMIT or ORDER BY on a change", "choose the rows in a subquery");
        }
        if (in.at("ON", "CONFLICT") || in.at("ON", "DUPLICATE")) {
            throw SqlError.refused("ON " + in.peek(1).text(), "write MERGE");
        }
        in.expectEnd();
        Findings found = parser.found;
        found.requireRowsCompared();
        boolean blind = statement instanceof Statement.Insert || statement instanceof Query;
        return new Parsed(
                statement, found.parameters, !blind || !found.tables.isEmpty(), !found.sequences.isEmpty(), in.chars());
    }

    private Statement statement() {
        if (in.accept("INSERT", "INTO")) {
            String table = in.objectName();
            return new Statement.Insert(table, columns(), rows());
        }
        if (in.accept("UPDATE")) {
            String table = in.objectName();
            return new Statement.Update(table, alias(table), assignments(), queries.clause("WHERE"));
        }
        if (in.accept("DELETE")) {
            in.accept("FROM");
            String table = in.objectName();
            return new Statement.Delete(table, alias(table), queries.clause("WHERE"));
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

    private Statement merge(String table) {
        if (in.at("(") || in.at("KEY", "(") || queries.atQuery()) {
            List<String> columns = columns();
            List<String> key = in.accept("KEY") ? in.names() : List.of();
            return new Statement.Upsert(table, columns, key, rows());
        }
        String alias = alias(table);
        in.expect("USING");
        Source source = queries.source();
        in.expect("ON");
        Expression on = queries.expressions().expression();
        List<Statement.When> cases = new ArrayList<>();
        do {
            in.expect("WHEN");
            boolean matched = !in.accept("NOT");
            in.expect("MATCHED");
            Expression condition = queries.clause("AND");
            in.expect("THEN");
            cases.add(new Statement.When(condition, action(table, alias, matched)));
        } while (in.at("WHEN"));
        return new Statement.Merge(table, alias, source, on, cases);
    }

    private Statement.Change action(String table, String alias, boolean matched) {
        if (matched) {
            return in.expectAny("UPDATE", "DELETE").equals("UPDATE")
                    ? new Statement.Update(table, alias, assignments(), null)
                    : new Statement.Delete(table, alias, null);
        }
        in.expect("INSERT");
        List<String> columns = columns();
        in.expect("VALUES");
        return new Statement.Insert(table, columns, only(new Expression.Row(in.parenthesized(this::value))));
    }

    private String alias(String table) {
        return Objects.requireNonNullElse(queries.alias(), table);
    }

    private List<String> columns() {
        boolean listed = in.at("(") && !in.at("(", "SELECT") && !in.at("(", "WITH") && !in.at("(", "(");
        return listed && !in.accept("(", ")") ? in.names() : List.of();
    }

    private Query rows() {
        if (in.accept("DEFAULT", "VALUES") || in.accept("VALUES", "(", ")")) {
            return only(new Expression.Row(List.of()));
        }
        return in.accept("VALUES") ? of(queries.values(this::value)) : queries.subquery();
    }

    private static Query only(Expression.Row row) {
        return of(new Body.Values(List.of(row)));
    }

    private static Query of(Body.Values values) {
        return new Query(List.of(), values, List.of(), null, null, false);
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
