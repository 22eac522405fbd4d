package io.quorate.sql.portable.translate.plan;

import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.syntax.SqlError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A translated expression, called a term: its SQL for an engine, and its type. The SQL can be put anywhere without
 * further parentheses.
 *
 * @param constant its value, if that is known without an engine
 * @param origin the table column that it is, if it is one
 * @param lengthBound bounds the length of its values in the tables as they stand, where that may be less than its type's
 *     size
 */
public record TypedTerm(
        String sql,
        PortableType type,
        boolean nullable,
        @Nullable TypedConstant constant,
        @Nullable Origin origin,
        CostBound.@Nullable Figure lengthBound) {
    /**
     * The longest SQL of a term or a statement. Some translations repeat their operands, so a short statement can grow
     * exponentially.
     */
    public static final int MAX_CHARS = 1 << 21;

    /** A column of a table. */
    public record Origin(TableDefinition table, ColumnDefinition field) {}

    public TypedTerm {
        if (sql.length() > MAX_CHARS) {
            throw SqlError.limit("the characters of a statement as its engine gets it", MAX_CHARS);
        }
    }

    public static TypedTerm of(String sql, PortableType type) {
        return new TypedTerm(sql, type, true, null, null, null);
    }

    /** Wraps SQL in a cast, so that it has this type whatever type the engine would have inferred. */
    public static TypedTerm cast(String sql, PortableType type) {
        return of("CAST(" + sql + " AS " + type.sql() + ")", type);
    }

    public static TypedTerm test(String sql) {
        return of("(" + sql + ")", PortableType.BOOLEAN);
    }

    /** This term in a type of its family that holds all its values. */
    public TypedTerm widened(PortableType to) {
        if (to.sql().equals(type.sql())) {
            return new TypedTerm(sql, to, nullable, null, null, null).noLongerThan(List.of(this));
        }
        return cast(type.family() == PortableType.Family.NULL ? "NULL" : sql, to);
    }

    /** The SQL that gives this boolean as 1, 0 or NULL. */
    public String asNumber() {
        return "CASE WHEN " + sql + " THEN 1 WHEN NOT " + sql + " THEN 0 END";
    }

    public TypedTerm withSql(String otherwise) {
        return new TypedTerm(otherwise, type, nullable, constant, origin, lengthBound);
    }

    /**
     * The term by which an enclosing query refers to this one, as a column of a subquery or of an outer join. It may be
     * NULL.
     */
    public TypedTerm named(String name) {
        return new TypedTerm(name, type, true, null, origin, lengthBound);
    }

    public TypedTerm withLengthBound(CostBound.Figure to) {
        return new TypedTerm(sql, type, nullable, constant, origin, to);
    }

    /** This term, known to be no longer than the longest of some others. */
    public TypedTerm noLongerThan(List<TypedTerm> others) {
        return withLengthBound(sizes ->
                others.stream().mapToDouble(other -> other.longest(sizes)).max().orElse(0));
    }

    boolean isString() {
        return type.family() == PortableType.Family.TEXT || type.family() == PortableType.Family.BINARY;
    }

    /** An upper bound on the length of its values, or 0 if it is neither a text nor a binary string. */
    public double longest(CostBound.Sizes sizes) {
        if (!isString()) {
            return 0;
        }
        return lengthBound == null ? type.size() : Math.min(type.size(), sizes.once(lengthBound));
    }

    /**
     * Whether it is a column of a table or a subquery. Aliases are t1, t2 and so on, and no other term's SQL starts
     * with a lower-case t.
     */
    public boolean isColumn() {
        return sql.startsWith("t");
    }

    /**
     * Whether it is a NULL or a constant text with no type of its own, which takes the type of the terms that it meets.
     */
    public boolean isLoose() {
        return type.family() == PortableType.Family.NULL || (constant != null && constant.loose);
    }

    /**
     * Whether it names a column of this alias. Searching the SQL is enough, because that contains no text of a
     * client's.
     */
    public boolean mentions(String alias) {
        return sql.contains(alias + ".");
    }
}
