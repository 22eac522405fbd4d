package io.quorate.benchmarks.tpcc.data;

import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A row of a result. Every column is fetched, as a terminal would to display it. Columns count from 1. */
public final class TpccRow {
    private final List<@Nullable Object> values = new ArrayList<>();

    private TpccRow() {}

    static TpccRow read(ResultSet result, int width) throws SQLException {
        TpccRow row = new TpccRow();
        for (int column = 1; column <= width; column++) {
            row.values.add(result.getObject(column));
        }
        return row;
    }

    public int integer(int column) {
        return ((Number) value(column)).intValue();
    }

    public BigDecimal decimal(int column) {
        return value(column) instanceof BigDecimal exact
                ? exact
                : BigDecimal.valueOf(((Number) value(column)).longValue());
    }

    public String text(int column) {
        return (String) value(column);
    }

    private Object value(int column) {
        return Objects.requireNonNull(values.get(column - 1), "A value that must be there is NULL.");
    }
}
