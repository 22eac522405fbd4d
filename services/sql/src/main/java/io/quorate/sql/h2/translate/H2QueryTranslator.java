package io.quorate.sql.h2.translate;

import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.FromItem;
import io.quorate.sql.syntax.QueryBody;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.SqlToken;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Translates queries into H2's SQL. It writes views and common table expressions out in place, gives the rows a total
 * order wherever their order is visible, and adds calls that charge for the rows which come from no index, such as
 * those of a subquery's result.
 */
final class H2QueryTranslator {
    /** H2 parses and plans a subquery in FROM again for each one around it. */
    private static final int MAX_DERIVED_DEPTH = 10;

    static final int MAX_SELECTS = 1000;

    /**
     * Each SELECT is charged as this many characters of text, for the time that H2 takes to parse and plan even the
     * smallest.
     */
    private static final int SELECT_CHARS = 200;

    /** A row that is held until the result is complete costs memory as well as time. */
    private static final int KEPT_STEPS = 8;

    private static final int RECURSION_STEPS = 32;

    /** From this many tables on, H2 gives up planning after a time that grows with the cost of its best plan. */
    private static final int TIMED_JOIN = 6;

    /**
     * A condition that is never evaluated but looks expensive. H2 tests cheaper conditions first, so the condition that
     * this is joined to by OR is tested last.
     */
    private static final String COSTLY =
            "EXISTS (SELECT 1 FROM " + SqlToken.quoted(H2ExpressionTranslator.ONE_ROW) + ")";

    /** How often H2 may read a query's rows, which decides how they are charged for. */
    enum Use {
        ONCE,
        /** Once, unless it depends on the row outside. */
        SUBQUERY,
        REPEATED,
        /** Repeatedly, by a reader that charges nothing. So H2 must run it anew each time. */
        COUNTED
    }

    private final H2ExpressionTranslator expressions;
    private int derivedDepth;
    private int recursionDepth;
    private int selects;

    H2QueryTranslator(H2ExpressionTranslator expressions) {
        this.expressions = expressions;
    }

    static SqlError tooManySelects() {
        return SqlError.limit("the queries in a statement with its views written out", MAX_SELECTS);
    }

    /**
     * About how many more times H2 will parse the text that is now being written, given the depth of subqueries in
     * FROM.
     */
    int reparses() {
        return derivedDepth == 0 ? 0 : 1 << (2 * (derivedDepth - 1));
    }

    /**
     * Writes a query whose rows go to the client or into a table, and so must come in an order that depends only on
     * their values.
     *
     * @param limited whether H2 will be asked for only its first rows
     */
    String ordered(QueryExpression query, TableNameScope scope, boolean limited) {
        return write(query, scope, Use.ONCE, true, limited);
    }

    String write(QueryExpression query, TableNameScope scope, Use use) {
        return write(query, scope, use, query.isCut(), false);
    }

    /** What follows FROM or USING, for a reader that may go through it repeatedly. */
    String source(FromItem source, TableNameScope scope) {
        return source(source, scope, false, false);
    }

    private String write(QueryExpression query, TableNameScope outer, Use use, boolean ordered, boolean limited) {
        TableNameScope scope = outer.inside(query);
        Use bodyUse = use == Use.SUBQUERY && !query.order().isEmpty() ? Use.REPEATED : use;
        QueryBody body = query.body();
        // H2 would let these clauses replace those inside the parentheses.
        boolean wraps =
                body instanceof QueryExpression || (body instanceof QueryBody.Values && (ordered || use != Use.ONCE));
        String rows = body(wraps ? QueryBody.selectAll(body) : body, scope, bodyUse);
        return new H2OrderByWriter(expressions, query, scope).sortAndCut(rows, ordered, limited)
                + (query.forUpdate() ? " FOR UPDATE" : "");
    }

    private String body(QueryBody body, TableNameScope scope, Use use) {
        if (++selects > MAX_SELECTS) {
            throw tooManySelects();
        }
        expressions.count(SELECT_CHARS);
        return expressions.deeper(() -> {
            if (body instanceof QueryBody.Select select) {
                return select(select, scope, use);
            }
            if (body instanceof QueryBody.Values values) {
                return use == Use.ONCE ? values(values, scope) : select(QueryBody.selectAll(values), scope, use);
            }
            if (body instanceof QueryBody.Combination both) {
                Use side = use == Use.ONCE ? Use.ONCE : Use.COUNTED;
                return "(" + body(both.left(), scope, side) + ") " + both.operator() + " ("
                        + body(both.right(), scope, side) + ")";
            }
            return write((QueryExpression) body, scope, use);
        });
    }

    String values(QueryBody.Values values, TableNameScope scope) {
        return "VALUES " + expressions.list(List.copyOf(values.rows()), scope);
    }

    private String select(QueryBody.Select select, TableNameScope scope, Use use) {
        boolean orderedOutside = expressions.rowsAreOrdered;
        expressions.rowsAreOrdered = expressions.currentRules && scope.inheritsOrder(select);
        int firstNamed = expressions.named.size();
        int volatileBefore = expressions.volatileParts;
        List<String> items = new ArrayList<>();
        select.items().forEach(item -> items.add(item(item, scope)));
        List<String> conditions = new ArrayList<>();
        if (select.where() != null) {
            conditions.add("(" + expressions.write(select.where(), scope) + ")");
        }
        String groups = select.groups().isEmpty() ? "" : " GROUP BY " + expressions.list(select.groups(), scope);
        String having = expressions.clause("HAVING", select.having(), scope);

        expressions.rowsAreOrdered = orderedOutside;
        List<FromItem.Single> singles = select.singles();
        boolean once = singles.size() == 1
                && (use == Use.ONCE
                        || (use == Use.SUBQUERY
                                && expressions.volatileParts == volatileBefore
                                && namesOnly(singles.get(0), firstNamed, scope)));
        List<String> sources = new ArrayList<>();
        select.from().forEach(source -> sources.add(source(source, scope, once, singles.size() >= TIMED_JOIN)));
        int width = scope.columns(select).size();
        Set<String> carried = expressions.shapes.carriedBy(select);
        if (singles.size() > 1) {
            conditions.add(kept(singles, width, carried, scope));
        } else {
            expressions.requireExtraStepsPerRow(width / 4);
            // One pass over a table is bounded by what it stores.
            if (!carried.isEmpty() && !(once && scope.meaning(singles.get(0)) instanceof TableNameScope.Stored)) {
                conditions.add(H2ExpressionTranslator.builtin("kept") + "(0, " + String.join(", ", carried) + ")");
            }
        }
        long recursions = singles.stream()
                .filter(single -> scope.meaning(single) instanceof TableNameScope.Working)
                .count();
        if (recursions > 1) {
            throw SqlError.refused("Joining a recursive query to itself within its own definition");
        }
        if (recursions == 1) {
            conditions.add(step(RECURSION_STEPS + width));
        } else if (use == Use.COUNTED) {
            conditions.add(step(0));
        }
        return (select.distinct() ? "SELECT DISTINCT " : "SELECT ")
                + String.join(", ", items)
                + (sources.isEmpty() ? "" : " FROM " + String.join(", ", sources))
                + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions))
                + groups
                + having;
    }

    private boolean namesOnly(FromItem.Single source, int firstNamed, TableNameScope scope) {
        Set<String> own = Set.copyOf(scope.columns(source));
        return expressions.named.subList(firstNamed, expressions.named.size()).stream()
                .allMatch(column -> own.contains(column.name())
                        && (column.table() == null || column.table().equals(source.alias())));
    }

    private String item(QueryBody.Item item, TableNameScope scope) {
        if (item instanceof QueryBody.Output output) {
            String value = expressions.write(output.value(), scope);
            boolean same = !expressions.shapes.guards.has(output.value())
                    && output.value() instanceof Expression.ColumnName column
                    && column.name().equals(output.label());
            return same ? value : value + " AS " + SqlToken.quoted(output.label());
        }
        String table = ((QueryBody.Star) item).table();
        return table == null ? "*" : SqlToken.quoted(table) + ".*";
    }

    private static String kept(List<FromItem.Single> singles, int width, Set<String> carried, TableNameScope scope) {
        Set<String> aliases = new HashSet<>();
        StringBuilder call =
                new StringBuilder("(" + H2ExpressionTranslator.builtin("kept") + "(" + (KEPT_STEPS + width / 2));
        for (FromItem.Single single : singles) {
            if (!aliases.add(single.alias())) {
                throw new SqlError("42712", "The name " + single.alias() + " stands twice in FROM; give one an alias.");
            }
            call.append(", ").append(SqlToken.quoted(single.alias())).append('.');
            call.append(SqlToken.quoted(scope.columns(single).get(0)));
        }
        carried.forEach(column -> call.append(", ").append(column));
        return call.append(") OR ").append(COSTLY).append(')').toString();
    }

    /**
     * Writes the call that charges for each row. H2's own RAND makes H2 run the query anew each time. A volatile
     * function of the service would too, but would also keep outer conditions from reaching indexes.
     */
    private static String step(int steps) {
        return H2ExpressionTranslator.builtin("step") + "(" + steps + ", RAND())";
    }

    private String source(FromItem source, TableNameScope scope, boolean once, boolean timed) {
        if (source instanceof FromItem.Single single) {
            return single(single, scope, once, timed);
        }
        FromItem.Join join = (FromItem.Join) source;
        String right = source(join.right(), scope, false, timed);
        return source(join.left(), scope, false, timed) + " " + join.kind() + " JOIN "
                + (join.right() instanceof FromItem.Join ? "(" + right + ")" : right)
                + expressions.clause("ON", join.on(), scope)
                + (join.using().isEmpty() ? "" : " USING " + SqlToken.quoted(join.using()));
    }

    private String single(FromItem.Single single, TableNameScope scope, boolean once, boolean timed) {
        TableNameScope.Meaning meaning = scope.meaning(single);
        List<String> columns = scope.columns(single);
        String alias = " " + SqlToken.quoted(single.alias());
        expressions.count(alias);
        String renamed = alias + SqlToken.quoted(columns);
        if (meaning instanceof TableNameScope.Stored stored) {
            return SqlToken.quoted(stored.table().name()) + (single.columns().isEmpty() ? alias : renamed);
        }
        expressions.count(renamed);
        if (meaning instanceof TableNameScope.Working working) {
            if (derivedDepth != recursionDepth) {
                throw SqlError.refused("Naming the recursive query " + working.name() + " in a subquery of its own");
            }
            return SqlToken.quoted("$" + working.name()) + (single.columns().isEmpty() ? alias : renamed);
        }
        // A plain query charges for its own rows, which saves a level of nesting.
        boolean bare = once
                || (!timed
                        && meaning instanceof TableNameScope.Computed inner
                        && expressions.shapes.isPlain(inner.query()));
        int levels = (bare ? 1 : 2) + (meaning instanceof TableNameScope.Recursive ? 2 : 0);
        derivedDepth += levels;
        if (derivedDepth > MAX_DERIVED_DEPTH) {
            throw SqlError.limit("views and subqueries within one another in FROM", MAX_DERIVED_DEPTH);
        }
        String sql;
        boolean opaque = true;
        if (meaning instanceof TableNameScope.Computed computed) {
            QueryExpression query = computed.query();
            opaque = !expressions.shapes.isPlain(query) && !isGroupedByKey(query, computed.scope());
            // The rows of VALUES are charged for by whoever reads them.
            Use use = once || (query.body() instanceof QueryBody.Values && !query.isCut()) ? Use.ONCE : Use.REPEATED;
            sql = "(" + write(query, computed.scope(), bare && !once ? Use.COUNTED : use) + ")";
        } else {
            sql = recursion((TableNameScope.Recursive) meaning);
        }
        derivedDepth -= levels;
        return bare ? sql + renamed : counted(sql, opaque, timed || derivedDepth > 0) + renamed;
    }

    /**
     * Whether the query groups by an indexed column, so that H2 can compute a single group cheaply. Any other aggregate
     * query is better computed once than for each outer row.
     */
    private static boolean isGroupedByKey(QueryExpression query, TableNameScope scope) {
        return !query.isCut()
                && query.body() instanceof QueryBody.Select select
                && !select.groups().isEmpty()
                && select.groups().get(0) instanceof Expression.ColumnName column
                && select.singles().stream()
                        .anyMatch(single -> scope.inside(query).meaning(single) instanceof TableNameScope.Stored stored
                                && stored.table().indexedColumns().contains(column.name()));
    }

    private String recursion(TableNameScope.Recursive recursive) {
        QueryExpression query = recursive.query();
        if (!(query.body() instanceof QueryBody.Combination both)
                || !both.operator().startsWith("UNION")
                || query.isCut()
                || !query.order().isEmpty()) {
            throw SqlError.invalid("The recursive query " + recursive.name() + " must be a UNION and nothing more.");
        }
        String name = SqlToken.quoted("$" + recursive.name());
        int outside = recursionDepth;
        recursionDepth = derivedDepth;
        String union = write(query, recursive.scope(), Use.REPEATED);
        recursionDepth = outside;
        return "(WITH RECURSIVE " + name + SqlToken.quoted(recursive.columns()) + " AS (" + union + ") SELECT * FROM "
                + name + ")";
    }

    /**
     * Wraps a subquery so that each row read from its cached result is charged for.
     *
     * @param opaque whether to add a limit, which keeps H2 from testing the outer conditions directly on the cached
     *     result, uncharged
     * @param anchored whether to join a table to it, so that its planning is counted and is never ended by H2's
     *     timer
     */
    private static String counted(String source, boolean opaque, boolean anchored) {
        return "(SELECT \"$\".* FROM " + source + " \"$\""
                + (anchored ? ", " + SqlToken.quoted(H2ExpressionTranslator.ONE_ROW) : "") + " WHERE " + step(0)
                + (opaque ? " FETCH FIRST " + Integer.MAX_VALUE + " ROWS ONLY)" : ")");
    }
}
