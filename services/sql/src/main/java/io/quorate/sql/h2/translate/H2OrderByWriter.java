package io.quorate.sql.h2.translate;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.FromItem;
import io.quorate.sql.syntax.QueryBody;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.SqlToken;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Writes a query's ORDER BY, OFFSET and FETCH for H2, so that every replica gets the same rows in the same order.
 *
 * <p>Where the order is visible, every column is added as a further sort key. That is not always enough: rows can tie
 * in every column and still differ, as one instant does in two zones. H2 picks random pivots when it sorts only the
 * rows that a limit keeps, so a last key then holds tied rows in the order in which they were produced.
 */
final class H2OrderByWriter {
    /** A last key, which numbers the rows as they come. */
    private static final String ARRIVAL = H2ExpressionTranslator.builtin("arrival") + "((SELECT X FROM "
            + SqlToken.quoted(H2ExpressionTranslator.ONE_ROW) + "))";

    private static final Set<SqlType> ZONED = Set.of(SqlType.TIME_WITH_TIME_ZONE, SqlType.TIMESTAMP_WITH_TIME_ZONE);

    private final H2ExpressionTranslator expressions;
    private final QueryExpression query;
    private final QueryBody body;
    private final TableNameScope scope;

    H2OrderByWriter(H2ExpressionTranslator expressions, QueryExpression query, TableNameScope scope) {
        this.expressions = expressions;
        this.query = query;
        this.body = query.body();
        this.scope = scope;
    }

    /**
     * @param rows the text of the query's body
     * @param ordered whether the order of the rows shows
     * @param limited whether H2 will be asked for only its first rows
     */
    String sortAndCut(String rows, boolean ordered, boolean limited) {
        List<String> keys = keys(ordered);
        String sorted = keys.isEmpty() ? rows : rows + " ORDER BY " + String.join(", ", keys);
        if (expressions.currentRules && body instanceof QueryBody.Combination) {
            return (query.isCut() || limited ? apartFromCut(sorted) : sorted) + cut();
        }
        boolean breaksTies = expressions.currentRules
                && !keys.isEmpty()
                && !isDistinct()
                && sortsPartly(limited)
                && !(ordered && tiesAreAlike());
        return sorted + (breaksTies ? ", " + ARRIVAL : "") + cut();
    }

    private List<String> keys(boolean ordered) {
        List<String> keys = new ArrayList<>();
        query.order().forEach(key -> keys.add(expressions.write(key.value(), scope) + key.direction()));
        if (ordered && needsEveryColumn()) {
            if (keys.isEmpty()
                    && body instanceof QueryExpression inner
                    && !inner.order().isEmpty()) {
                throw SqlError.refused("ORDER BY inside parentheses with only LIMIT or WITH outside", "move it out");
            }
            IntStream.rangeClosed(1, scope.columns(body).size()).forEach(i -> keys.add(Integer.toString(i)));
        }
        return keys;
    }

    /**
     * Whether all columns must be added as sort keys. They need not be if there is no FROM, or if the rows inherit an
     * order from a subquery, which H2 keeps alike on every replica.
     */
    private boolean needsEveryColumn() {
        boolean inherits = expressions.currentRules && scope.inheritsOrder(body);
        return (!inherits || (isDistinct() && !query.order().isEmpty()))
                && !(body instanceof QueryBody.Select select && select.from().isEmpty());
    }

    private boolean isDistinct() {
        return body instanceof QueryBody.Select select
                ? select.distinct()
                : body instanceof QueryBody.Combination both && !both.operator().equals("UNION ALL");
    }

    /**
     * Whether rows that tie in every column are identical, as they are if the columns are constants, or stored columns
     * without a zone. A further key would then only keep H2 from ending an index scan at the limit.
     */
    private boolean tiesAreAlike() {
        if (!(body instanceof QueryBody.Select select)) {
            return false;
        }
        Set<String> zoned = new HashSet<>();
        for (FromItem.Single single : select.singles()) {
            if (!(scope.meaning(single) instanceof TableNameScope.Stored stored)
                    || !single.columns().isEmpty()) {
                return false;
            }
            stored.table().fields().stream()
                    .filter(field -> ZONED.contains(field.type().type()))
                    .forEach(field -> zoned.add(field.name()));
        }
        return select.items().stream()
                .allMatch(item -> item instanceof QueryBody.Output output
                        ? isSpeltOneWay(output.value(), zoned)
                        : zoned.isEmpty());
    }

    private static boolean isSpeltOneWay(Expression value, Set<String> zonedColumns) {
        return value instanceof Expression.ColumnName column
                ? !zonedColumns.contains(column.name())
                : value instanceof Expression.Word
                        || value instanceof Expression.Text
                        || value instanceof Expression.Parameter;
    }

    /**
     * Whether H2 will use its randomized partial sort. For a limit of one row it does not, and takes the first of the
     * smallest rows.
     */
    private boolean sortsPartly(boolean limited) {
        return query.offset() != null
                || (query.fetch() == null ? limited : !query.fetch().equals(new Expression.Word("1")));
    }

    /**
     * A union can be sorted only by its columns. So it is sorted without a limit, which keeps ties in their order, and the
     * limit goes on a second union that adds no row. A subquery in FROM could not name the columns of an outer query.
     *
     * <p>H2 tests an outer query's conditions inside a union, before its limit, unless one of its sides has a limit too.
     */
    private String apartFromCut(String union) {
        String nulls = String.join(", ", Collections.nCopies(scope.columns(body).size(), "NULL"));
        return "(" + union + ") UNION ALL (SELECT " + nulls + " FETCH FIRST 0 ROWS ONLY)";
    }

    private String cut() {
        return (query.offset() == null ? "" : expressions.clause("OFFSET", query.offset(), scope) + " ROWS")
                + (query.fetch() == null ? "" : expressions.clause("FETCH FIRST", query.fetch(), scope) + " ROWS ONLY");
    }
}
