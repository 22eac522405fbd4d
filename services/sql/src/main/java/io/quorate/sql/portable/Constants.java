package io.quorate.sql.portable;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.syntax.SqlError;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One statement's known values. Each stands in the text as a mark, which becomes a parameter at the end. */
final class Constants {
    private static final char MARK = '#';
    private static final int MAX_USES = 30_000;
    private static final int DIGITS_STEP = 10;

    /** A value as an engine is given it. */
    private record Slot(Type type, @Nullable Object held) {}

    private final List<Slot> slots = new ArrayList<>();

    /** Equal constants share a mark, so that equal expressions have equal text. */
    private final Map<Slot, Integer> marks = new HashMap<>();

    private boolean shares;

    /** Sharing makes the text depend on the values, so it is only for GROUP BY and DISTINCT, which need it. */
    void share() {
        shares = true;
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
        Type type = typeOf(value, parameter < 0);
        return term(type, Conversions.to(type.declared(), value), value instanceof String, parameter);
    }

    /** The text with its marks as parameters, whose types and values it adds to the lists. */
    String resolve(String sql, List<Type> types, List<@Nullable Object> values) {
        StringBuilder resolved = new StringBuilder(sql.length());
        int from = 0;
        for (int at = sql.indexOf(MARK); at >= 0; at = sql.indexOf(MARK, from)) {
            int end = sql.indexOf(MARK, at + 1);
            Slot slot = slots.get(Integer.parseInt(sql, at + 1, end, 10));
            types.add(slot.type());
            values.add(slot.held());
            resolved.append(sql, from, at).append('?');
            from = end + 1;
        }
        if (values.size() > MAX_USES) {
            throw SqlError.limit("the constants and parameters of a query", MAX_USES);
        }
        return resolved.append(sql, from, sql.length()).toString();
    }

    private Term term(Type type, @Nullable Object value, boolean loose, int parameter) {
        String sql = "NULL";
        if (value != null) {
            Slot slot = new Slot(type, Conversions.held(type, value));
            int mark = shares ? marks.computeIfAbsent(slot, key -> slots.size()) : slots.size();
            if (mark == slots.size()) {
                slots.add(slot);
            }
            sql = MARK + Integer.toString(mark) + MARK;
        }
        return new Term(
                "CAST(" + sql + " AS " + type.sql() + ")",
                type,
                value == null,
                new Term.Constant(value, loose, parameter),
                null);
    }

    private static Type typeOf(Object value, boolean literal) {
        if (value instanceof Integer || value instanceof Long) {
            Type type = value instanceof Long ? Type.BIGINT : Type.INTEGER;
            return literal ? new Type(type.name(), Conversions.decimal(value).precision(), 0) : type;
        }
        if (value instanceof BigDecimal number) {
            int scale = Math.max(0, number.scale());
            int whole = Math.max(1, number.precision() - number.scale());
            // In steps, so that few texts need preparing.
            return Type.exact(SqlType.NUMERIC, (whole + DIGITS_STEP - 1) / DIGITS_STEP * DIGITS_STEP, scale);
        }
        if (value instanceof String text) {
            return Type.text(text.length());
        }
        if (value instanceof byte[] bytes) {
            return new Type(SqlType.VARBINARY, bytes.length, 0);
        }
        SqlType name = Stream.of(SqlType.values())
                .filter(type -> type.valueClass() == value.getClass())
                .findFirst()
                .orElseThrow();
        Type.Family family = Type.familyOf(name);
        return new Type(
                name, 0, family == Type.Family.TIME || family == Type.Family.TIMESTAMP ? Type.MAX_SECOND_DIGITS : 0);
    }
}
