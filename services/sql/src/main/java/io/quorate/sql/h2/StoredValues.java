package io.quorate.sql.h2;

import io.quorate.sql.syntax.SqlError;
import org.h2.result.Row;
import org.h2.util.DateTimeUtils;
import org.h2.value.Value;
import org.h2.value.ValueDate;
import org.h2.value.ValueTimestamp;
import org.h2.value.ValueTimestampTimeZone;

/** Keeps out of tables the values that H2 can hold but a dump would change. */
final class StoredValues {
    private static final int MAX_YEAR = 999_999;

    private StoredValues() {}

    /** Returns about how many bytes the row has. */
    static long check(Row row) {
        long bytes = 0;
        for (int i = 0; i < row.getColumnCount(); i++) {
            Value value = row.getValue(i);
            bytes += Long.BYTES;
            switch (value.getValueType()) {
                case Value.CHAR, Value.VARCHAR -> bytes += checkText(value.getString());
                case Value.BINARY, Value.VARBINARY -> bytes += value.getBytesNoCopy().length;
                case Value.DATE -> checkDate(((ValueDate) value).getDateValue());
                case Value.TIMESTAMP -> checkDate(((ValueTimestamp) value).getDateValue());
                case Value.TIMESTAMP_TZ -> checkDate(((ValueTimestampTimeZone) value).getDateValue());
                default -> {}
            }
        }
        return bytes;
    }

    private static int checkText(String text) {
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                throw new SqlError("22021", "A text with half of a surrogate pair cannot be stored.");
            }
            i += Character.charCount(point);
        }
        return text.length();
    }

    private static void checkDate(long date) {
        if (Math.abs(DateTimeUtils.yearFromDateValue(date)) > MAX_YEAR) {
            throw new SqlError("22008", "A year of more than six digits cannot be stored.");
        }
    }
}
