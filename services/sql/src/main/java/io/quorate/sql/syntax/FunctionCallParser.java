package io.quorate.sql.syntax;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.jdbc.text.StableCaseMapping;
import io.quorate.sql.syntax.SqlToken.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Parses function calls. It accepts only the functions that are known to be deterministic, and refuses all others,
 * since one that reads a clock, a locale or a file would make the replicas diverge.
 */
final class FunctionCallParser {
    /**
     * Limits a sliding window frame, because an engine goes through the frame once for each row, and that work is not
     * counted.
     */
    private static final int MAX_FRAME_ROWS = 100;

    private static final int MAX_SEPARATOR_CHARS = 64;
    private static final Map<String, SqlType> CLOCKS = Map.of(
            "CURRENT_TIMESTAMP", SqlType.TIMESTAMP_WITH_TIME_ZONE,
            "LOCALTIMESTAMP", SqlType.TIMESTAMP,
            "CURRENT_TIME", SqlType.TIME_WITH_TIME_ZONE,
            "LOCALTIME", SqlType.TIME,
            "CURRENT_DATE", SqlType.DATE);

    private final TokenCursor in;
    private final ParseFindings found;
    private final ExpressionParser expressions;

    FunctionCallParser(TokenCursor in, ParseFindings found, ExpressionParser expressions) {
        this.in = in;
        this.found = found;
        this.expressions = expressions;
    }

    static SqlError unlisted(String function) {
        return SqlError.refused(
                "The function " + SqlError.excerpt(function), "it is not among those known to be deterministic");
    }

    /** Parses a function call if one comes next, and otherwise returns null. */
    @Nullable
    Expression call() {
        if (in.accept("NEXT", "VALUE", "FOR")) {
            return draw(in.objectName());
        }
        if (in.at("CURRENT", "VALUE", "FOR")) {
            throw SqlError.refused("CURRENT VALUE FOR", "a connection has no state on the replicas");
        }
        SqlToken word = in.peek(0);
        if (word.kind() != Kind.WORD || !(in.peek(1).is("(") || CLOCKS.containsKey(word.text()))) {
            return null;
        }
        String name = AllowedFunctions.mainName(word.text());
        if (!in.atName() && !CLOCKS.containsKey(name) && !name.equals("CAST") && !AllowedFunctions.isScalar(name)) {
            return null;
        }
        in.next();
        SqlType clock = CLOCKS.get(name);
        if (clock != null) {
            return now(clock);
        }
        in.expect("(");
        return in.nested(() -> {
            if (AllowedFunctions.AGGREGATES.contains(name) || AllowedFunctions.WINDOWED.contains(name)) {
                return aggregate(name);
            }
            if (AllowedFunctions.JOINING.contains(name)) {
                return joining();
            }
            Expression call = scalar(name);
            in.expect(")");
            return call;
        });
    }

    private Expression scalar(String name) {
        return switch (name) {
            case "CAST" -> {
                Expression value = expressions.expression();
                in.expect("AS");
                yield new Expression.Cast(value, DeclaredType.read(in));
            }
            case "NEXTVAL" -> {
                TokenCursor sequence = new TokenCursor(in.string());
                Expression draw = draw(sequence.objectName());
                sequence.expectEnd();
                yield draw;
            }
            case "EXTRACT" -> {
                String field = field();
                in.expect("FROM");
                yield extract(field);
            }
            case "DATEADD", "DATEDIFF", "DATE_TRUNC" -> {
                Expression field = new Expression.Word(field());
                in.expect(",");
                List<Expression> arguments = new ArrayList<>(List.of(field));
                arguments.addAll(in.list(expressions::expression));
                yield new Expression.Call(name, arguments);
            }
            case "POSITION" -> {
                Expression sought = expressions.operand();
                in.expectAny("IN", ",");
                yield new Expression.Call("LOCATE", List.of(sought, expressions.expression()));
            }
            case "TRIM" -> new Expression.NewText(trim());
            default -> AllowedFunctions.FIELDS.contains(name) ? extract(name) : listed(name);
        };
    }

    private Expression listed(String name) {
        if (!AllowedFunctions.isScalar(name)) {
            throw unlisted(name);
        }
        List<Expression> arguments = new ArrayList<>(in.at(")") ? List.of() : in.list(expressions::expression));
        if (name.equals("SUBSTRING") && in.accept("FROM")) {
            arguments.add(expressions.expression());
            if (in.accept("FOR")) {
                arguments.add(expressions.expression());
            }
        }
        if (AllowedFunctions.isRandom(name)) {
            found.varies = true;
            if (!arguments.isEmpty()) {
                throw SqlError.refused(name + " with an argument", "the seed is agreed among the replicas");
            }
        }
        Expression call = new Expression.Call(name, arguments);
        return AllowedFunctions.CUTTING.contains(name) ? new Expression.NewText(call) : call;
    }

    private Expression draw(String sequence) {
        found.varies = true;
        found.sequences.add(sequence);
        return new Expression.NextValue(sequence);
    }

    private Expression now(SqlType type) {
        found.varies = true;
        int scale = type == SqlType.TIMESTAMP || type == SqlType.TIMESTAMP_WITH_TIME_ZONE ? 6 : 0;
        return new Expression.Now(new DeclaredType(
                type, 0, in.accept("(", ")") ? scale : DeclaredType.number(in, scale, 0, 9), List.of()));
    }

    private String field() {
        String written = StableCaseMapping.upper(in.next().text());
        String field = written.startsWith("SQL_TSI_") ? written.substring("SQL_TSI_".length()) : written;
        if (!AllowedFunctions.FIELDS.contains(field)) {
            throw SqlError.refused(
                    "The field " + SqlError.excerpt(field), "it is unknown, or depends on a locale as WEEK does");
        }
        return field;
    }

    private Expression extract(String field) {
        return new Expression.Extract(field, expressions.expression());
    }

    private Expression trim() {
        String side = Objects.requireNonNullElse(in.acceptAny("LEADING", "TRAILING", "BOTH"), "BOTH");
        if (in.accept("FROM")) {
            return new Expression.Trim(side, null, expressions.expression());
        }
        Expression first = expressions.expression();
        return in.accept("FROM")
                ? new Expression.Trim(side, first, expressions.expression())
                : new Expression.Trim(side, null, first);
    }

    private Expression aggregate(String name) {
        boolean distinct = "DISTINCT".equals(in.acceptAny("DISTINCT", "ALL"));
        boolean bare = name.equals("COUNT") ? !distinct && in.accept("*") : in.at(")");
        List<Expression> arguments = bare ? List.of() : in.list(expressions::expression);
        in.expect(")");
        Expression filter = filter();
        Expression.Window window = in.accept("OVER") ? window() : null;
        if (distinct && window != null) {
            throw SqlError.refused("DISTINCT in a window function");
        }
        return new Expression.Aggregate(name, distinct, arguments, List.of(), filter, window);
    }

    /**
     * Parses LISTAGG, STRING_AGG or GROUP_CONCAT. The value itself is added as the last sort key, so that the result
     * never depends on the order in which an engine finds the rows.
     */
    private Expression joining() {
        boolean distinct = in.accept("DISTINCT");
        Expression value = expressions.expression();
        String separator = in.accept(",") ? in.string() : ",";
        List<SortKey> order = new ArrayList<>(in.accept("ORDER", "BY") ? expressions.sortKeys() : List.of());
        separator = in.accept("SEPARATOR") ? in.string() : separator;
        in.expect(")");
        if (in.accept("WITHIN", "GROUP", "(", "ORDER", "BY")) {
            order.addAll(expressions.sortKeys());
            in.expect(")");
        }
        if (separator.length() > MAX_SEPARATOR_CHARS) {
            throw SqlError.limit("the characters of a separator", MAX_SEPARATOR_CHARS);
        }
        order.add(new SortKey(value, false, true));
        Expression filter = filter();
        if (in.at("OVER", "(")) {
            throw SqlError.refused("LISTAGG as a window function");
        }
        List<Expression> arguments = List.of(new Expression.NewText(value), new Expression.Text(separator));
        return new Expression.Aggregate("LISTAGG", distinct, arguments, order, filter, null);
    }

    private @Nullable Expression filter() {
        if (!in.accept("FILTER", "(", "WHERE")) {
            return null;
        }
        Expression condition = expressions.expression();
        in.expect(")");
        return condition;
    }

    private Expression.Window window() {
        in.expect("(");
        List<Expression> partition = in.accept("PARTITION", "BY") ? in.list(expressions::expression) : List.of();
        List<SortKey> order = in.accept("ORDER", "BY") ? expressions.sortKeys() : List.of();
        String unit = in.acceptAny("ROWS", "RANGE");
        String frame = unit == null ? "" : unit + " " + frame(unit.equals("ROWS"));
        in.expect(")");
        return new Expression.Window(partition, order, frame);
    }

    private String frame(boolean rows) {
        boolean between = in.accept("BETWEEN");
        String start = bound();
        String end = "CURRENT ROW";
        if (between) {
            in.expect("AND");
            end = bound();
        }
        boolean grows = start.equals("UNBOUNDED PRECEDING") && (end.equals("CURRENT ROW") || end.startsWith("UNB"));
        boolean slides = rows && !start.startsWith("UNBOUNDED") && !end.startsWith("UNBOUNDED");
        if (!grows && !slides) {
            throw SqlError.refused("A window frame from " + start + " to " + end, "its work is not bounded");
        }
        return "BETWEEN " + start + " AND " + end;
    }

    private String bound() {
        if (in.accept("CURRENT", "ROW")) {
            return "CURRENT ROW";
        }
        if (in.accept("UNBOUNDED")) {
            return "UNBOUNDED " + in.expectAny("PRECEDING", "FOLLOWING");
        }
        long rows = in.integer();
        if (rows > MAX_FRAME_ROWS) {
            throw SqlError.limit("the rows on each side of a window frame", MAX_FRAME_ROWS);
        }
        return rows + " " + in.expectAny("PRECEDING", "FOLLOWING");
    }
}
