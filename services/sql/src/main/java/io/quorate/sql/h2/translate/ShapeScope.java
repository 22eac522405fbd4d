package io.quorate.sql.h2.translate;

import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.SqlToken;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The columns that one SELECT or change can name, with their shapes. A name that is not found here is looked up in the
 * enclosing query.
 */
final class ShapeScope {
    /** A column. If it has no table, it is the label of an entry in the select list. */
    record Named(@Nullable String table, String name, ValueShape shape) {}

    /**
     * The quoted names of the possibly long columns that are sorted, grouped or returned. Each row is charged for their
     * lengths.
     */
    final Set<String> carried = new LinkedHashSet<>();

    /** Whether the expressions now being analysed are ones that are sorted, grouped or returned. */
    boolean carrying;

    /** Whether the SELECT has an aggregate or a window function. */
    boolean aggregates;

    private final @Nullable ShapeScope outer;
    private final Map<String, Map<String, ValueShape>> tables = new LinkedHashMap<>();
    private final Map<String, ValueShape> labels = new HashMap<>();

    ShapeScope(@Nullable ShapeScope outer) {
        this.outer = outer;
    }

    void add(String table, Map<String, ValueShape> columns) {
        tables.putIfAbsent(table, columns);
    }

    void label(String label, ValueShape shape) {
        labels.putIfAbsent(label, shape);
    }

    List<Named> columns(String table) {
        return tables.getOrDefault(table, Map.of()).entrySet().stream()
                .map(column -> new Named(table, column.getKey(), column.getValue()))
                .toList();
    }

    /** Finds a column among this query's own tables. */
    @Nullable
    Named own(Expression.ColumnName column) {
        for (Map.Entry<String, Map<String, ValueShape>> table : tables.entrySet()) {
            ValueShape shape = table.getValue().get(column.name());
            if (shape != null && (column.table() == null || column.table().equals(table.getKey()))) {
                return new Named(table.getKey(), column.name(), shape);
            }
        }
        return null;
    }

    /** Finds a name among the labels of the select list. */
    @Nullable
    ValueShape labelled(Expression.ColumnName column) {
        return column.table() == null ? labels.get(column.name()) : null;
    }

    /** Finds a name in the enclosing queries. An unknown name is no error here, because H2 will report it. */
    ValueShape outside(Expression.ColumnName column) {
        if (outer == null) {
            return ValueShape.NONE;
        }
        Named named = outer.own(column);
        ValueShape shape = named == null ? outer.labelled(column) : named.shape();
        return shape == null ? outer.outside(column) : shape;
    }

    void carry(Named column) {
        if (carrying && column.table() != null && column.shape().isLongerThan(ValueShape.KEY)) {
            carried.add(SqlToken.quoted(column.table()) + "." + SqlToken.quoted(column.name()));
        }
    }
}
