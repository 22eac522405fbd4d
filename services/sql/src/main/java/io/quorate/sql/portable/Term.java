package io.quorate.sql.portable;

import io.quorate.sql.schema.Field;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.SqlError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A translated expression, called a term: its SQL for an engine, and its type. The SQL can be put anywhere without
 * further parentheses.
 *
 * @param constant its value, if that is known without an engine
 * @param origin the table column that it is, if it is one
 * @param extent bounds the length of its values in the tables as they stand, where that may be less than its type's
 *     size
 */
public record Term(
        String sql,
        Type type,
        boolean nullable,
        @Nullable Constant constant,
        @Nullable Origin origin,
        Bound.@Nullable Figure extent) {
    /**
     * The longest SQL of a term or a statement. Some translations repeat their operands, so a short statement can grow
     * exponentially.
     */
    static final int MAX_CHARS = 1 << 21;

    /** A column of a table. */
    record Origin(Table table, Field field) {}

    public Term {
        if (sql.length() > MAX_CHARS) {
            throw SqlError.limit("the characters of a statement as its engine gets it", MAX_CHARS);
        }
    }

    static Term of(String sql, Type type) {
        return new Term(sql, type, true, null, null, null);
    }

    /** Wraps SQL in a cast, so that it has this type whatever type the engine would have inferred. */
    static Term cast(String sql, Type type) {
        return of("CAST(" + sql + " AS " + type.sql() + ")", type);
    }

    static Term test(String sql) {
        return of("(" + sql + ")", Type.BOOLEAN);
    }

    /** This term in a type of its family that holds all its values. */
    Term widened(Type to) {
        if (to.sql().equals(type.sql())) {
            return new Term(sql, to, nullable, null, null, null).within(List.of(this));
        }
        return cast(type.family() == Type.Family.NULL ? "NULL" : sql, to);
    }

    /** The SQL that gives this boolean as 1, 0 or NULL. */
    String asNumber() {
        return "CASE WHEN " + sql + " THEN 1 WHEN NOT " + sql + " THEN 0 END";
    }

    Term spelt(String otherwise) {
        return new Term(otherwise, type, nullable, constant, origin, extent);
    }

    /**
     * The term by which an enclosing query refers to this one, as a column of a subquery or of an outer join. It may be
     * NULL.
     */
    Term named(String name) {
        return new Term(name, type, true, null, origin, extent);
    }

    Term extending(Bound.Figure to) {
        return new Term(sql, type, nullable, constant, origin, to);
    }

    /** This term, known to be no longer than the longest of some others. */
    Term within(List<Term> others) {
        return extending(sizes ->
                others.stream().mapToDouble(other -> other.longest(sizes)).max().orElse(0));
    }

    boolean isString() {
        return type.family() == Type.Family.TEXT || type.family() == Type.Family.BINARY;
    }

    /** An upper bound on the length of its values, or 0 if it is neither a text nor a binary string. */
    double longest(Bound.Sizes sizes) {
        if (!isString()) {
            return 0;
        }
        return extent == null ? type.size() : Math.min(type.size(), sizes.once(extent));
    }

    /**
     * Whether it is a column of a table or a subquery. Aliases are t1, t2 and so on, and no other term's SQL starts
     * with a lower-case t.
     */
    boolean isColumn() {
        return sql.startsWith("t");
    }

    /**
     * Whether it is a NULL or a constant text with no type of its own, which takes the type of the terms that it meets.
     */
    boolean isLoose() {
        return type.family() == Type.Family.NULL || (constant != null && constant.loose);
    }

    /**
     * Whether it names a column of this alias. Searching the SQL is enough, because that contains no text of a
     * client's.
     */
    boolean mentions(String alias) {
        return sql.contains(alias + ".");
    }
}
