package io.quorate.sql.portable.translate.plan;

import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.PortableType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Collects the constants of one statement. During translation each stands in the SQL as a mark such as {@code #3#},
 * which {@link #resolve} finally turns into a JDBC parameter. No text of a client's is ever written into the SQL
 * itself.
 */
public final class ConstantPool {
    private static final char MARK = '#';

    private final List<TypedConstant> slots = new ArrayList<>();

    /** Equal constants share a mark, so that equal expressions have equal text. */
    private final Map<List<Object>, Integer> marks = new HashMap<>();

    private boolean shares;
    private boolean specific;

    /**
     * Makes equal constants share a mark from now on. GROUP BY and DISTINCT need that to recognize equal expressions.
     * It is off otherwise, because it makes the SQL depend on the parameters' values.
     */
    public void share() {
        shares = true;
    }

    /**
     * Notes that the translation depends on the parameters' values, and not only on their types, so that it cannot be
     * reused for other values.
     */
    public void markSpecific() {
        specific = true;
    }

    public boolean isSpecific() {
        return specific;
    }

    /** Makes a constant of a value that has already been converted to this type. */
    public TypedTerm typed(PortableType type, @Nullable Object value) {
        return term(type, value, false, -1);
    }

    /**
     * Makes a constant of a literal or a parameter, in the type that its value suggests. A literal has the index -1.
     */
    public TypedTerm given(@Nullable Object value, int parameter) {
        if (value == null) {
            return term(PortableType.NULL, null, true, parameter);
        }
        PortableType type = PortableType.ofValue(value, parameter < 0);
        return term(type, PortableConversions.to(type.declared(), value), value instanceof String, parameter);
    }

    /** Replaces each mark in the SQL by a parameter. */
    public SqlTemplate resolve(String sql) {
        List<TypedConstant> used = new ArrayList<>();
        StringBuilder resolved = new StringBuilder(sql.length());
        int from = 0;
        for (int at = sql.indexOf(MARK); at >= 0; at = sql.indexOf(MARK, from)) {
            int end = sql.indexOf(MARK, at + 1);
            used.add(slots.get(Integer.parseInt(sql, at + 1, end, 10)));
            resolved.append(sql, from, at).append('?');
            from = end + 1;
        }
        return new SqlTemplate(resolved.append(sql, from, sql.length()).toString(), used);
    }

    private TypedTerm term(PortableType type, @Nullable Object value, boolean loose, int parameter) {
        TypedConstant constant = new TypedConstant(type, value, loose, parameter, this::markSpecific);
        String sql = "NULL";
        if (value != null) {
            int mark = slots.size();
            if (shares) {
                specific |= parameter >= 0;
                mark = marks.computeIfAbsent(
                        List.of(type, value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value),
                        key -> slots.size());
            }
            if (mark == slots.size()) {
                slots.add(constant);
            }
            sql = MARK + Integer.toString(mark) + MARK;
        }
        return new TypedTerm("CAST(" + sql + " AS " + type.sql() + ")", type, value == null, constant, null, null);
    }
}
