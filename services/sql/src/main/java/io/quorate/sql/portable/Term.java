package io.quorate.sql.portable;

import io.quorate.sql.schema.Field;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.SqlError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A typed expression as an engine gets it. Its text can stand anywhere without more parentheses.
 *
 * @param constant its value, if that is known without an engine
 * @param origin the column that it is, if it is one
 * @param extent the longest that its text or bytes are in the tables as they stand, if that may be less than its type's size
 */
public record Term(
        String sql,
        Type type,
        boolean nullable,
        @Nullable Constant constant,
        @Nullable Origin origin,
        Bound.@Nullable Figure extent) {
    /** Some terms repeat their parts, so a short statement can make a long text. */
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

    /** What an engine computes, held to this type whatever the engine would make of it. */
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

    /** A truth as 1, 0 or NULL. */
    String asNumber() {
        return "CASE WHEN " + sql + " THEN 1 WHEN NOT " + sql + " THEN 0 END";
    }

    Term spelt(String otherwise) {
        return new Term(otherwise, type, nullable, constant, origin, extent);
    }

    /** A column of a subquery or of an outer join, which holds this term's values or NULL. */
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

    /** 0 for what is neither text nor bytes. */
    double longest(Bound.Sizes sizes) {
        if (!isString()) {
            return 0;
        }
        return extent == null ? type.size() : Math.min(type.size(), sizes.once(extent));
    }

    /** Whether it is a column of a table or a subquery: all other texts start with a keyword or a sign. */
    boolean isColumn() {
        return sql.startsWith("t");
    }

    boolean isLoose() {
        return type.family() == Type.Family.NULL || (constant != null && constant.loose);
    }

    /** Its text holds nothing of a client's, so an alias in it is one that it uses. */
    boolean mentions(String alias) {
        return sql.contains(alias + ".");
    }
}
