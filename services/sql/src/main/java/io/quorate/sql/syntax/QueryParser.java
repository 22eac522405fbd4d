package io.quorate.sql.syntax;

import io.quorate.sql.syntax.SqlToken.Kind;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Parses queries. */
final class QueryParser {
    /** Limits the tables of a join, because planning takes time in proportion to the fourth power of their number. */
    private static final int MAX_JOINED = 64;

    private static final int MAX_COMBINED = 100;

    /** Limits the common table expressions, because each lookup of a name goes through all of them. */
    private static final int MAX_WITH = 1000;

    private final TokenCursor in;
    private final ParseFindings found;
    private final ExpressionParser expressions;
    private int joined;
    private int combined;
    private int withs;
    private int unnamed;

    QueryParser(TokenCursor in, ParseFindings found) {
        this.in = in;
        this.found = found;
        this.expressions = new ExpressionParser(in, found, this);
    }

    ExpressionParser expressions() {
        return expressions;
    }

    boolean atQuery() {
        return in.at("SELECT") || in.at("WITH") || in.at("VALUES") || in.at("TABLE");
    }

    QueryExpression query() {
        return in.nested(() -> {
            found.queries++;
            List<QueryExpression.With> with = List.of();
            if (in.accept("WITH")) {
                boolean recursive = in.accept("RECURSIVE");
                with = in.list(() -> with(recursive));
            }
            return rest(with, term());
        });
    }

    QueryExpression subquery() {
        return unlocked(query());
    }

    /** Parses the rest of a query whose first operand, a query in parentheses, has already been read. */
    QueryExpression continuing(QueryExpression first) {
        return unlocked(rest(List.of(), first));
    }

    /** The rows after VALUES. */
    QueryBody.Values values(Supplier<Expression> value) {
        return new QueryBody.Values(in.list(() -> {
            in.accept("ROW");
            return new Expression.Row(in.at("(") ? in.parenthesized(value) : List.of(value.get()));
        }));
    }

    /** A table or a subquery, or a join in parentheses. */
    FromItem source() {
        if (!in.accept("(")) {
            String name = in.objectName();
            if (in.at("(")) {
                throw FunctionCallParser.unlisted(name);
            }
            found.tables.merge(name, 1, Integer::sum);
            countJoined();
            String alias = alias();
            return new FromItem.Named(name, alias == null ? name : alias, renaming(alias));
        }
        QueryExpression query;
        if (atQuery()) {
            query = subquery();
            countJoined();
        } else {
            FromItem inside = in.nested(this::joins);
            if (!(inside instanceof FromItem.Derived first && first.alias().startsWith("$"))) {
                in.expect(")");
                return inside;
            }
            query = continuing(first.query());
        }
        in.expect(")");
        String alias = alias();
        return new FromItem.Derived(query, alias == null ? "$" + ++unnamed : alias, renaming(alias));
    }

    @Nullable
    String alias() {
        return in.accept("AS") || in.atName() ? in.name() : null;
    }

    @Nullable
    Expression clause(String keyword) {
        return in.accept(keyword) ? expressions.expression() : null;
    }

    private static QueryExpression unlocked(QueryExpression query) {
        if (query.forUpdate()) {
            throw SqlError.refused("FOR UPDATE in a subquery");
        }
        return query;
    }

    private QueryExpression.With with(boolean recursive) {
        String name = in.name();
        List<String> columns = in.at("(") ? in.names() : List.of();
        in.expect("AS", "(");
        if (++withs > MAX_WITH) {
            throw SqlError.limit("the entries of WITH in a statement", MAX_WITH);
        }
        int mentions = found.tables.getOrDefault(name, 0);
        QueryExpression query = subquery();
        boolean namesItself = found.tables.getOrDefault(name, 0) > mentions;
        in.expect(")");
        return new QueryExpression.With(name, columns, query, recursive && namesItself);
    }

    private QueryExpression rest(List<QueryExpression.With> with, QueryBody first) {
        QueryBody body = intersections(first);
        for (String operator = combinator(); operator != null; operator = combinator()) {
            body = combination(body, operator, intersections(term()));
        }
        List<SortKey> order = in.accept("ORDER", "BY") ? expressions.sortKeys() : List.of();
        Expression fetch = in.accept("LIMIT") ? count() : null;
        Expression offset = null;
        if (fetch != null && in.accept(",")) {
            offset = fetch;
            fetch = count();
        } else if (in.accept("OFFSET")) {
            offset = count();
            in.acceptAny("ROW", "ROWS");
        }
        if (fetch == null && in.accept("FETCH")) {
            in.expectAny("FIRST", "NEXT");
            fetch = in.at("ROW") || in.at("ROWS") ? new Expression.Word("1") : count();
            in.expectAny("ROW", "ROWS");
            in.accept("WITH");
            in.expect("ONLY");
        }
        boolean forUpdate = !in.accept("FOR", "READ", "ONLY") && in.accept("FOR", "UPDATE");
        if (forUpdate && in.accept("OF")) {
            in.list(expressions::operand);
        }
        boolean bare = with.isEmpty() && order.isEmpty() && fetch == null && offset == null && !forUpdate;
        return bare && body instanceof QueryExpression query
                ? query
                : new QueryExpression(with, body, order, offset, fetch, forUpdate);
    }

    private @Nullable String combinator() {
        String operator = in.acceptAny("UNION", "EXCEPT", "MINUS");
        if (operator == null) {
            return null;
        }
        boolean all = "ALL".equals(in.acceptAny("ALL", "DISTINCT"));
        if (operator.equals("UNION")) {
            return all ? "UNION ALL" : "UNION";
        }
        if (all) {
            throw SqlError.refused("EXCEPT ALL");
        }
        return "EXCEPT";
    }

    private QueryBody intersections(QueryBody first) {
        QueryBody body = first;
        while (in.accept("INTERSECT")) {
            in.accept("DISTINCT");
            body = combination(body, "INTERSECT", term());
        }
        return body;
    }

    private QueryBody combination(QueryBody left, String operator, QueryBody right) {
        if (++combined > MAX_COMBINED) {
            throw SqlError.limit("UNIONs, EXCEPTs and INTERSECTs in a statement", MAX_COMBINED);
        }
        return new QueryBody.Combination(left, operator, right);
    }

    private Expression count() {
        return in.accept("?") ? expressions.parameter() : new Expression.Word(Long.toString(in.integer()));
    }

    private QueryBody term() {
        if (in.accept("(")) {
            QueryExpression query = subquery();
            in.expect(")");
            return query;
        }
        if (in.accept("VALUES")) {
            return values(expressions::expression);
        }
        if (in.accept("TABLE")) {
            found.starred = true;
            return new QueryBody.Select(
                    false, List.of(new QueryBody.Star(null)), from(() -> List.of(source())), null, List.of(), null);
        }
        in.expect("SELECT");
        if (in.at("TOP") && in.peek(1).kind() == Kind.NUMBER) {
            throw SqlError.refused("TOP", "write FETCH FIRST or LIMIT");
        }
        boolean distinct = "DISTINCT".equals(in.acceptAny("DISTINCT", "ALL"));
        if (distinct && in.at("ON")) {
            throw SqlError.refused("DISTINCT ON");
        }
        List<QueryBody.Item> items = in.list(this::item);
        List<FromItem> from = in.accept("FROM") ? from(() -> in.list(this::joins)) : List.of();
        Expression where = clause("WHERE");
        List<Expression> groups = in.accept("GROUP", "BY") ? in.list(expressions::expression) : List.of();
        return new QueryBody.Select(distinct, items, from, where, groups, clause("HAVING"));
    }

    private List<FromItem> from(Supplier<List<FromItem>> sources) {
        int joinedOutside = joined;
        joined = 0;
        List<FromItem> from = sources.get();
        joined = joinedOutside;
        return from;
    }

    private QueryBody.Item item() {
        boolean qualified = in.peek(1).is(".") && in.peek(2).is("*");
        if (qualified || in.at("*")) {
            found.starred = true;
            String table = qualified ? in.name() : null;
            in.accept(".");
            in.expect("*");
            return new QueryBody.Star(table);
        }
        int start = in.mark();
        Expression value = expressions.expression();
        List<SqlToken> written = in.since(start);
        String alias = alias();
        if (alias != null) {
            return new QueryBody.Output(value, alias);
        }
        if (value instanceof Expression.ColumnName column) {
            return new QueryBody.Output(value, column.name());
        }
        String text = SqlToken.spell(written.subList(0, Math.min(written.size(), TokenCursor.MAX_NAME_CHARS + 1)));
        return new QueryBody.Output(
                value, text.length() <= TokenCursor.MAX_NAME_CHARS ? text : "_UNNAMED_" + ++unnamed);
    }

    private FromItem joins() {
        FromItem left = source();
        while (true) {
            String kind = in.at("JOIN") ? "INNER" : in.acceptAny("INNER", "LEFT", "RIGHT", "CROSS", "NATURAL");
            if (kind == null) {
                return left;
            }
            if (kind.equals("LEFT") || kind.equals("RIGHT")) {
                in.accept("OUTER");
            }
            in.expect("JOIN");
            FromItem right = source();
            boolean conditional = !kind.equals("CROSS") && !kind.equals("NATURAL");
            Expression on = conditional ? clause("ON") : null;
            List<String> using = conditional && on == null && in.accept("USING") ? in.names() : List.of();
            boolean crossed = kind.equals("INNER") && on == null && using.isEmpty();
            if (conditional && !crossed && on == null && using.isEmpty()) {
                throw in.expected("ON or USING");
            }
            left = new FromItem.Join(left, crossed ? "CROSS" : kind, right, on, using);
        }
    }

    private List<String> renaming(@Nullable String alias) {
        return alias != null && in.at("(") ? in.names() : List.of();
    }

    private void countJoined() {
        if (++joined > MAX_JOINED) {
            throw SqlError.limit("the tables of a join", MAX_JOINED);
        }
    }
}
