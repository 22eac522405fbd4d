package io.quorate.sql.portable.store.database;

import org.jspecify.annotations.Nullable;

/**
 * Counts, for each column of a table, how many values have a length within each power of two. That bounds the longest
 * value. A running maximum would remember deleted rows, and so differ on a replica that was restored from a checkpoint,
 * whereas these counts follow from the current rows alone.
 */
public final class LengthHistogram {
    private final long[] @Nullable [] counts;

    public LengthHistogram(int columns) {
        counts = new long[columns][];
    }

    /** The same counts for a table that has more columns after the first few, all of them NULL. */
    LengthHistogram widened(int kept, int columns) {
        LengthHistogram wider = new LengthHistogram(columns);
        System.arraycopy(counts, 0, wider.counts, 0, kept);
        return wider;
    }

    public void add(@Nullable Object @Nullable [] row, int sign) {
        for (int i = 0; row != null && i < row.length; i++) {
            int length =
                    row[i] instanceof String text ? text.length() : row[i] instanceof byte[] bytes ? bytes.length : 0;
            if (length > 0) {
                if (counts[i] == null) {
                    counts[i] = new long[Integer.SIZE];
                }
                counts[i][Integer.SIZE - Integer.numberOfLeadingZeros(length - 1)] += sign;
            }
        }
    }

    /** Returns a length that is at least that of the column's longest value, and less than twice it. */
    public int longest(int column) {
        long[] powers = counts[column];
        for (int power = Integer.SIZE - 1; powers != null && power >= 0; power--) {
            if (powers[power] > 0) {
                return 1 << power;
            }
        }
        return 0;
    }
}
