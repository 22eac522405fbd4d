package io.quorate.sql.h2;

import io.quorate.sql.engine.RowHeapCost;
import io.quorate.sql.h2.memory.H2ValueSizes;
import io.quorate.sql.h2.translate.ValueShape;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.syntax.SqlError;
import java.util.Set;
import org.h2.result.Row;
import org.h2.table.Column;
import org.h2.util.DateTimeUtils;
import org.h2.value.Value;
import org.h2.value.ValueDate;
import org.h2.value.ValueTimestamp;
import org.h2.value.ValueTimestampTimeZone;

/**
 * Measures the rows of one table for the quota and the memory budget. It also refuses rows that H2 could hold but that
 * a dump would alter or could not carry, since a replica restored from that dump would differ from the rest.
 */
final class RowMeasurer {
    private static final int MAX_YEAR = 999_999;
    private static final int MAX_ROW_BYTES = 32 << 20;

    /** What a value, and a row's entry in an index, count for in the quota beside their content. */
    private static final int VALUE_BYTES = 32;

    private static final int STRING_BYTES = 40;
    private static final int ENTRY_BYTES = 96;

    private final Set<String> keyColumns;
    private final int entries;
    private final long rowHeapBytes;
    private final int width;

    RowMeasurer(TableDefinition table) {
        keyColumns = table.indexedColumns();
        rowHeapBytes = RowHeapCost.ofRow(table);
        width = table.fields().size();
        entries = 2
                + (int) table.rules().stream()
                        .filter(rule -> !(rule instanceof ConstraintOrIndex.Check))
                        .count();
    }

    static void requireFitsKey(Value value, String column) {
        if (H2ValueSizes.length(value) > ValueShape.KEY) {
            throw SqlError.limit("the length of " + column + ", which is in a key or an index,", ValueShape.KEY);
        }
    }

    /**
     * Refuses a row that breaks a limit, and otherwise returns its length in characters and bytes. It stops as soon as
     * the row is too long, which bounds its own work.
     */
    long check(Row row, Column[] columns) {
        long length = 0;
        for (int i = 0; i < row.getColumnCount(); i++) {
            Value value = row.getValue(i);
            length += Long.BYTES + H2ValueSizes.length(value);
            if (length > MAX_ROW_BYTES) {
                throw SqlError.limit("the characters and bytes of a row", MAX_ROW_BYTES);
            }
            if (H2ValueSizes.length(value) > ValueShape.KEY && keyColumns.contains(columns[i].getName())) {
                requireFitsKey(value, columns[i].getName());
            }
            switch (value.getValueType()) {
                case Value.CHAR, Value.VARCHAR -> checkText(value.getString());
                case Value.DATE -> checkDate(((ValueDate) value).getDateValue());
                case Value.TIMESTAMP -> checkDate(((ValueTimestamp) value).getDateValue());
                case Value.TIMESTAMP_TZ -> checkDate(((ValueTimestampTimeZone) value).getDateValue());
                default -> {}
            }
        }
        return length;
    }

    /**
     * How much this many rows have grown since the table had the earlier definition, given that their new columns are
     * NULL.
     */
    StorageAccounting.Size growthSince(RowMeasurer earlier, long rows) {
        long quotaBytes =
                (long) (entries - earlier.entries) * ENTRY_BYTES + (long) (width - earlier.width) * VALUE_BYTES;
        return new StorageAccounting.Size(rows * quotaBytes, rows * (rowHeapBytes - earlier.rowHeapBytes));
    }

    /** A value that several rows share is counted in each, since a restore gives each row its own copy. */
    StorageAccounting.Size sizeOf(Row row) {
        return new StorageAccounting.Size(quotaBytes(row), heapBytes(row));
    }

    private long heapBytes(Row row) {
        long bytes = rowHeapBytes;
        for (int i = 0; i < row.getColumnCount(); i++) {
            Value value = row.getValue(i);
            bytes += switch (value.getValueType()) {
                case Value.CHAR, Value.VARCHAR -> RowHeapCost.ofText(H2ValueSizes.length(value));
                case Value.BINARY, Value.VARBINARY -> RowHeapCost.ofBinary(H2ValueSizes.length(value));
                case Value.NUMERIC -> RowHeapCost.ofDecimal(value.getBigDecimal());
                default -> 0;
            };
        }
        return bytes;
    }

    private long quotaBytes(Row row) {
        long bytes = (long) entries * ENTRY_BYTES;
        for (int i = 0; i < row.getColumnCount(); i++) {
            Value value = row.getValue(i);
            bytes += VALUE_BYTES
                    + switch (value.getValueType()) {
                        case Value.CHAR, Value.VARCHAR -> STRING_BYTES + 2L * H2ValueSizes.length(value);
                        case Value.BINARY, Value.VARBINARY -> STRING_BYTES + (long) H2ValueSizes.length(value);
                        case Value.NUMERIC ->
                            2 * STRING_BYTES + value.getBigDecimal().precision() / 2;
                        default -> 0;
                    };
        }
        return bytes;
    }

    private static void checkText(String text) {
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                throw new SqlError("22021", "A text with half of a surrogate pair cannot be stored.");
            }
            i += Character.charCount(point);
        }
    }

    private static void checkDate(long date) {
        if (Math.abs(DateTimeUtils.yearFromDateValue(date)) > MAX_YEAR) {
            throw new SqlError("22008", "A year of more than six digits cannot be stored.");
        }
    }
}
