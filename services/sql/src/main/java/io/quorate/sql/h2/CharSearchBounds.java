package io.quorate.sql.h2;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.stream.Stream;
import org.h2.expression.condition.Comparison;
import org.h2.index.Index;
import org.h2.index.IndexCondition;
import org.h2.result.SearchRow;
import org.h2.result.SortOrder;
import org.h2.table.Column;
import org.h2.table.IndexColumn;
import org.h2.value.ExtTypeInfoRow;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.h2.value.ValueChar;
import org.h2.value.ValueVarchar;
import org.jspecify.annotations.Nullable;

/**
 * Corrects a search for a CHAR value in an index on a VARCHAR column.
 *
 * <p>H2 compares the two types without their trailing spaces, but the index is not sorted that way: "a" followed by a
 * tab sorts between "a" and "a" followed by a space. A search for the CHAR would therefore miss rows. It is given a
 * VARCHAR bound instead, which is wide enough to include every match.
 */
final class CharSearchBounds {
    private CharSearchBounds() {}

    /**
     * Returns the same bound if it has no CHAR for a VARCHAR column. Otherwise returns a wider bound that ends at that
     * column, since the later columns are not sorted across texts that differ only in their trailing spaces.
     *
     * @param isStart whether the bound is the one that comes first in the index's own order
     */
    static @Nullable SearchRow widened(Index index, @Nullable SearchRow bound, boolean isStart) {
        if (bound == null) {
            return null;
        }
        IndexColumn[] keys = index.getIndexColumns();
        for (int i = 0; i < keys.length; i++) {
            int place = keys[i].column.getColumnId();
            if (keys[i].column.getType().getValueType() == Value.VARCHAR
                    && bound.getValue(place) instanceof ValueChar padded) {
                SearchRow wide = index.getRowFactory().createRow();
                for (int earlier = 0; earlier < i; earlier++) {
                    int earlierPlace = keys[earlier].column.getColumnId();
                    wide.setValue(earlierPlace, bound.getValue(earlierPlace));
                }
                boolean isLow = isStart == ((keys[i].sortType & SortOrder.DESCENDING) == 0);
                String text = padded.getString();
                wide.setValue(place, ValueVarchar.get(isLow ? unpadded(text) : above(text)));
                return wide;
            }
        }
        return bound;
    }

    /**
     * Keeps H2 from searching for the CHARs of an IN list, which it would turn into VARCHARs with their padding. It still tests each
     * row against the list.
     *
     * @param masks the kinds of search that the conditions allow on each column, by which H2 chooses the index
     */
    @SuppressWarnings("NonApiType")
    static void dropLists(ArrayList<IndexCondition> conditions, int[] masks) {
        if (!conditions.removeIf(CharSearchBounds::missesRows)) {
            return;
        }
        Arrays.fill(masks, 0);
        for (IndexCondition condition : conditions) {
            if (condition.isEvaluatable()) {
                columns(condition)
                        .filter(column -> column.getColumnId() >= 0)
                        .forEach(column -> masks[column.getColumnId()] |= condition.getMask(conditions));
            }
        }
    }

    private static boolean missesRows(IndexCondition condition) {
        return condition.getCompareType() == Comparison.IN_LIST
                && columns(condition).anyMatch(column -> column.getType().getValueType() == Value.VARCHAR)
                && condition.getExpressionList().stream().anyMatch(value -> hasChar(value.getType()));
    }

    private static Stream<Column> columns(IndexCondition condition) {
        return condition.isCompoundColumns() ? Stream.of(condition.getColumns()) : Stream.of(condition.getColumn());
    }

    private static boolean hasChar(TypeInfo type) {
        return type.getExtTypeInfo() instanceof ExtTypeInfoRow row
                ? row.getFields().stream().anyMatch(field -> hasChar(field.getValue()))
                : type.getValueType() == Value.CHAR;
    }

    /** Returns a text that sorts after every text which, ignoring trailing spaces, is at most this one. */
    private static String above(String text) {
        int beforeControl = (int) text.chars().takeWhile(c -> c >= ' ').count();
        return unpadded(text.substring(0, beforeControl)) + (char) (' ' + 1);
    }

    private static String unpadded(String text) {
        return ValueVarchar.get(text).convertToChar().getString();
    }
}
