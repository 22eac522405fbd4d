package io.quorate.sql.h2.memory;

import java.util.List;
import org.h2.command.query.Query;
import org.h2.expression.Expression;
import org.h2.expression.ExpressionColumn;
import org.h2.expression.Parameter;
import org.h2.expression.ValueExpression;
import org.h2.table.CTE;
import org.h2.table.QueryExpressionTable;
import org.h2.value.Value;

/** Measures H2's values, and tells whether keeping the values of an expression takes any further memory. */
public final class H2ValueSizes {
    static final long VALUE_BYTES = 32;

    private H2ValueSizes() {}

    /**
     * Whether the expression's values are in memory anyway, in a table, a recursion or the statement itself, so that
     * keeping one costs only a reference. Values that a subquery in FROM computes are not, since it drops them when it
     * runs again.
     */
    static boolean areShared(Expression expression) {
        Expression bare =
                (expression instanceof MeteredExpression metered ? metered.inner : expression).getNonAliasExpression();
        if (!(bare instanceof ExpressionColumn column)) {
            return bare instanceof ValueExpression || bare instanceof Parameter;
        }
        if (column.getColumn() == null
                || !(column.getColumn().getTable() instanceof QueryExpressionTable table)
                || (table instanceof CTE named && named.isRecursive())) {
            return true;
        }
        int place = column.getColumn().getColumnId();
        List<Query> parts = PreparedTreeWalker.parts(table.getQuery());
        return parts.stream().allMatch(part -> areShared(part.getExpressions().get(place)));
    }

    static boolean mayBeLong(Expression expression) {
        return switch (expression.getType().getValueType()) {
            case Value.CHAR, Value.VARCHAR, Value.BINARY, Value.VARBINARY, Value.NUMERIC, Value.DECFLOAT -> true;
            default -> false;
        };
    }

    /** The characters or bytes of a string, and 0 for anything else. */
    public static int length(Value value) {
        return switch (value.getValueType()) {
            case Value.CHAR, Value.VARCHAR -> value.getString().length();
            case Value.BINARY, Value.VARBINARY -> value.getBytesNoCopy().length;
            default -> 0;
        };
    }

    static long bytesOf(Value value) {
        return VALUE_BYTES
                + switch (value.getValueType()) {
                    case Value.CHAR, Value.VARCHAR -> VALUE_BYTES + 2L * length(value);
                    case Value.NUMERIC, Value.DECFLOAT ->
                        VALUE_BYTES + value.getType().getPrecision() / 2;
                    default -> (long) length(value);
                };
    }
}
