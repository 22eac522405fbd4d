package io.quorate.sql.portable;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One statement's known values. Each stands in the text as a mark, which becomes a parameter at the end. */
final class Constants {
    private static final char MARK = '#';

    private final List<Constant> slots = new ArrayList<>();

    /** Equal constants share a mark, so that equal expressions have equal text. */
    private final Map<List<Object>, Integer> marks = new HashMap<>();

    private boolean shares;
    private boolean specific;

    /** Sharing makes the text depend on the values, so it is only for GROUP BY and DISTINCT, which need it. */
    void share() {
        shares = true;
    }

    /** Notes that the text or its constants depend on more than the parameters' types. */
    void markSpecific() {
        specific = true;
    }

    boolean isSpecific() {
        return specific;
    }

    /** A value that has been converted to this type. */
    Term typed(Type type, @Nullable Object value) {
        return term(type, value, false, -1);
    }

    /** A literal or a parameter, in the type that its value suggests. */
    Term given(@Nullable Object value, int parameter) {
        if (value == null) {
            return term(Type.NULL, null, true, parameter);
        }
        Type type = Type.ofValue(value, parameter < 0);
        return term(type, Conversions.to(type.declared(), value), value instanceof String, parameter);
    }

    /** The text with its marks as parameters. */
    Question resolve(String sql) {
        List<Constant> used = new ArrayList<>();
        StringBuilder resolved = new StringBuilder(sql.length());
        int from = 0;
        for (int at = sql.indexOf(MARK); at >= 0; at = sql.indexOf(MARK, from)) {
            int end = sql.indexOf(MARK, at + 1);
            used.add(slots.get(Integer.parseInt(sql, at + 1, end, 10)));
            resolved.append(sql, from, at).append('?');
            from = end + 1;
        }
        return new Question(resolved.append(sql, from, sql.length()).toString(), used);
    }

    private Term term(Type type, @Nullable Object value, boolean loose, int parameter) {
        Constant constant = new Constant(type, value, loose, parameter, this::markSpecific);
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
        return new Term("CAST(" + sql + " AS " + type.sql() + ")", type, value == null, constant, null, null);
    }
}
