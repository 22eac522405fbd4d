package io.quorate.sql.engine;

import io.quorate.HeapCost;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.TableDefinition;
import java.math.BigDecimal;

/**
 * Estimates how many bytes a row adds to {@link DatabaseMemory}. The estimate is more than any embedded engine needs to hold
 * the row. It includes most of what deleting the row takes, such as locks and undo records, so that a full database can
 * still be emptied.
 */
public final class RowHeapCost {
    private static final long ROW_BYTES = 384;

    /** A reference, and the object of a value of fixed size. */
    private static final long COLUMN_BYTES = 48;

    private static final long INDEX_ENTRY_BYTES = 160;

    /** An entry of an index has references to its own columns and to those of the table's key. */
    private static final long INDEXED_COLUMN_BYTES = 8;

    private static final long STRING_BYTES = 32;
    private static final long DECIMAL_BYTES = 112;

    private RowHeapCost() {}

    /** Returns the size of a row of this table, without the content of its texts, binary strings and decimals. */
    public static long ofRow(TableDefinition table) {
        long bytes = ROW_BYTES + COLUMN_BYTES * table.fields().size();

        if (table.primaryKey().isEmpty()) {
            // A table without a primary key is ordered by all its columns. A time with a zone needs an extra text for
            // that.
            bytes += INDEX_ENTRY_BYTES + INDEXED_COLUMN_BYTES * table.keyColumnCount();
            bytes += ofText(48)
                    * table.fields().stream().filter(RowHeapCost::hasZone).count();
        }
        for (ConstraintOrIndex rule : table.rules()) {
            bytes += ofIndexEntry(table, rule);
        }
        return bytes;
    }

    /** Returns the size of a row's entry in an index or in a constraint's index. A check constraint has none. */
    public static long ofIndexEntry(TableDefinition table, ConstraintOrIndex rule) {
        return rule instanceof ConstraintOrIndex.Check
                ? 0
                : INDEX_ENTRY_BYTES + INDEXED_COLUMN_BYTES * (rule.columns().size() + table.keyColumnCount());
    }

    /**
     * Returns the size of a text at two bytes a character, which the JVM needs as soon as one character is outside
     * Latin-1.
     */
    public static long ofText(int chars) {
        return STRING_BYTES + HeapCost.ofArray(2L * chars);
    }

    public static long ofBinary(int length) {
        return HeapCost.ofArray(length);
    }

    /** Returns the size of a decimal, including the text of its digits that it caches once it has been printed. */
    public static long ofDecimal(BigDecimal number) {
        return DECIMAL_BYTES + 2L * number.precision();
    }

    private static boolean hasZone(ColumnDefinition field) {
        SqlType type = field.type().type();
        return type == SqlType.TIMESTAMP_WITH_TIME_ZONE || type == SqlType.TIME_WITH_TIME_ZONE;
    }
}
