package io.quorate.sql.portable.translate.plan;

import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.syntax.SortKey;
import io.quorate.sql.syntax.SqlError;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A translated query or subquery. Its SQL is still a function, because an enclosing UNION or IN may have to convert its
 * columns.
 *
 * @param text returns the SQL, given a conversion for each column
 * @param single whether it returns at most one row, whatever the tables hold
 * @param key the positions of columns in which no two of its rows are equal, or empty
 * @param order how an enclosing query must sort the rows to keep their order, or empty
 */
public record TranslatedQuery(
        List<Output> outputs,
        Function<List<UnaryOperator<TypedTerm>>, String> text,
        CostBound.Estimate estimate,
        boolean single,
        List<Integer> key,
        List<Sorted> order) {
    /** PostgreSQL takes 1,664, counting what a query sorts and groups by. */
    public static final int MAX_COLUMNS = 750;

    /**
     * A result column. One with an empty label is hidden, and only the service reads it.
     *
     * @param flag the position of a column that is 1 in the rows where this one divides by zero, or -1
     */
    public record Output(String label, TypedTerm term, int flag) {
        public Output(String label, TypedTerm term) {
            this(label, term, -1);
        }

        ResultColumn describe() {
            TypedTerm.Origin origin = term.origin();
            return origin == null ? term.type().describe(label) : origin.table().describe(origin.field(), label);
        }
    }

    /** A column that the rows are sorted by. */
    public record Sorted(int place, SortKey direction) {}

    /** How many columns a statement can name. They come first. */
    public int width() {
        return (int)
                outputs.stream().filter(output -> !output.label().isEmpty()).count();
    }

    public String sql() {
        return text.apply(Collections.nCopies(outputs.size(), UnaryOperator.identity()));
    }

    /**
     * The name that an engine knows a result column by. The quotes ensure that no name is a substring of another, which
     * searches in the SQL rely on.
     */
    public static String name(int index) {
        return "\"c" + index + "\"";
    }

    /** The terms as the list of a SELECT. */
    public static String list(List<TypedTerm> terms) {
        if (terms.size() > MAX_COLUMNS) {
            throw SqlError.limit("the columns of a query", MAX_COLUMNS);
        }
        StringJoiner list = new StringJoiner(", ");
        for (int i = 0; i < terms.size(); i++) {
            list.add(terms.get(i).sql() + " AS " + name(i));
        }
        return list.toString();
    }

    /**
     * Converts a column. If the query compares its rows, a conversion to a float is refused, since different numbers
     * could become equal.
     */
    public static TypedTerm converted(TypedTerm column, UnaryOperator<TypedTerm> conversion, boolean compared) {
        TypedTerm converted = conversion.apply(column);
        if (compared
                && column.type().family() == PortableType.Family.EXACT
                && converted.type().family() == PortableType.Family.FLOAT) {
            throw DialectErrors.unsupported(
                    "Mixing floats with the exact numbers of a query that has DISTINCT, LIMIT or a set operation",
                    "cast them");
        }
        return converted;
    }

    /** Returns the SQL, or throws if it is too long. */
    public static String checked(String sql) {
        return TypedTerm.of(sql, PortableType.NULL).sql();
    }

    /** Joins texts, and stops as soon as they are too long. */
    public static String join(Stream<String> parts, String separator) {
        StringBuilder joined = new StringBuilder();
        parts.forEachOrdered(part -> {
            joined.append(joined.isEmpty() ? "" : separator).append(part);
            if (joined.length() > TypedTerm.MAX_CHARS) {
                checked(joined.toString());
            }
        });
        return joined.toString();
    }

    /** The place of the first output that is this term, or -1. */
    public static int place(List<Output> outputs, TypedTerm term) {
        for (int i = 0; i < outputs.size(); i++) {
            if (outputs.get(i).term().sql().equals(term.sql())) {
                return i;
            }
        }
        return -1;
    }
}
