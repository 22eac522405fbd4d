package io.quorate.sql.h2.memory;

import io.quorate.sql.engine.StatementMemory;
import io.quorate.sql.h2.internals.H2Reflection;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.h2.command.query.Select;
import org.h2.command.query.SelectGroups;
import org.h2.expression.Expression;
import org.h2.expression.ValueExpression;
import org.h2.expression.analysis.DataAnalysisOperation;
import org.h2.table.TableFilter;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.jspecify.annotations.Nullable;

/**
 * Counts the memory of the rows and groups that one SELECT keeps. It observes the SELECT's condition, which H2
 * evaluates for each row, and its columns.
 */
final class SelectMemoryMeter {
    /** A row's entry in {@link #distinctRows}, without its columns. */
    private static final long DISTINCT_BYTES = 48;

    /**
     * Lets the meter notice that H2 has started the SELECT again. H2 resets a table's count of scanned rows in each
     * run, and uses it for nothing that matters here. The meter raises the count to this value, which no statement has
     * the steps to reach, so a lower count means a new run.
     */
    private static final int RUN_MARK = 1 << 30;

    private static final Field SCANNED = H2Reflection.field(TableFilter.class, "scanCount");
    private static final Field CONDITION = H2Reflection.field(Select.class, "condition");
    private static final Field GROUP_KEYS = H2Reflection.field(Select.class, "groupIndex");
    private static final Field GROUP_DATA = H2Reflection.field(Select.class, "groupData");
    private static final Field GROUPS_IN_ORDER = H2Reflection.field(Select.class, "isGroupSortedQuery");
    private static final Field GROUP_STATE = H2Reflection.field(SelectGroups.class, "currentGroupByExprData");
    private static final Field GROUPS = H2Reflection.field(SelectGroups.class.getName() + "$Grouped", "groupByData");

    final SelectMemoryTally tally;

    private final Select select;
    private final int[] keys;
    private final List<AggregateMemoryMeter> functions = new ArrayList<>();

    /** Whether H2 reads the groups from an index, and so has only one at a time. */
    private final boolean groupsInOrder;

    /** The bytes of one row of the result, including what the window functions keep for it. */
    private long rowBytes;

    /** The bytes of one group's aggregates. */
    private long aggregateBytes;

    /** The bytes of the slots that a group, or a row of a window, has for each reference to one of its columns. */
    private long referenceBytes;

    private int groups;
    private @Nullable Object lastGroup;

    /** What the functions keep for the groups that H2 has now. */
    private long groupValueBytes;

    /** The computed values of the last row, which are kept only if it turns out to begin a group or to be distinct. */
    private long pendingBytes;

    private final Value[] row;

    /** The distinct rows so far. H2's own set cannot be reached until the result is complete. */
    private final Set<Value[]> distinctRows;

    SelectMemoryMeter(Select select, HeldMemory memory) {
        this.select = select;
        this.tally = new SelectMemoryTally(memory);
        this.keys = (int[]) Objects.requireNonNullElse(H2Reflection.get(GROUP_KEYS, select), new int[0]);
        this.groupsInOrder = !select.isWindowQuery() && Boolean.TRUE.equals(H2Reflection.get(GROUPS_IN_ORDER, select));
        this.row = new Value[select.getExpressions().size()];
        Arrays.fill(row, ValueNull.INSTANCE);
        this.rowBytes = StatementMemory.ROW_BYTES + StatementMemory.COLUMN_BYTES * row.length;
        this.distinctRows = new TreeSet<>((one, other) -> Arrays.compare(one, other, select.getSession()));
    }

    void add(DataAnalysisOperation function) {
        AggregateMemoryMeter meter = new AggregateMemoryMeter(function, this);
        functions.add(meter);
        rowBytes += meter.windowBytes();
        aggregateBytes += meter.groupBytes();
        meter.install();
    }

    boolean keepsColumns() {
        return keys.length > 0 || select.isWindowQuery();
    }

    void addColumnReference(long valueBytes) {
        referenceBytes += Integer.BYTES + valueBytes;
    }

    void install() {
        Expression condition = select.getCondition();
        H2Reflection.set(
                CONDITION,
                select,
                new MeteredExpression(condition == null ? ValueExpression.TRUE : condition, this::onTested));
        List<Expression> columns = select.getExpressions();
        for (int i = 0; i < columns.size(); i++) {
            int place = i;
            Expression column = columns.get(i);
            boolean shared = H2ValueSizes.areShared(column);
            if (!select.isGroupQuery() && !select.isWindowQuery()) {
                columns.set(i, new MeteredExpression(column, value -> onPlainColumn(place, value, shared)));
            } else if (!shared && IntStream.of(keys).anyMatch(key -> key == place)) {
                columns.set(i, metered(column, value -> pendingBytes += H2ValueSizes.bytesOf(value)));
            } else if (!shared) {
                columns.set(i, metered(column, value -> tally.hold(H2ValueSizes.bytesOf(value))));
            }
        }
    }

    /** Wraps an expression in a meter that first checks whether a new run of the SELECT has begun. */
    Expression metered(Expression expression, Consumer<Value> meter) {
        return new MeteredExpression(expression, value -> {
            noticeRestart();
            meter.accept(value);
        });
    }

    void holdInGroup(long bytes) {
        groupValueBytes += bytes;
        tally.hold(bytes);
    }

    /**
     * An upper bound on the number of groups. A new group is noticed only at the row after its first, hence the extra
     * one.
     */
    long mostGroups() {
        return keys.length == 0 ? 1 : groups + 1L;
    }

    /** The state that an aggregate has for the current group. */
    @Nullable
    Object stateOf(DataAnalysisOperation function) {
        return H2Reflection.get(GROUP_DATA, select) instanceof SelectGroups data
                ? data.getCurrentGroupExprData(function)
                : null;
    }

    private void onTested(Value met) {
        if (!met.isTrue()) {
            return;
        }
        noticeRestart();
        if (groupsInOrder) {
            countGroupInOrder();
        } else if (select.isGroupQuery()) {
            countGroups();
        } else if (select.isWindowQuery()) {
            tally.hold(rowBytes + referenceBytes);
        }
        pendingBytes = 0;
    }

    /**
     * Counts one value of an ungrouped row, and the row itself at its last column. DISTINCT is looked up each time,
     * because H2 sets it on the parts of a UNION and the query of an IN only when it runs them.
     */
    private void onPlainColumn(int place, Value value, boolean shared) {
        row[place] = value;
        pendingBytes += shared ? 0 : H2ValueSizes.bytesOf(value);
        if (place < row.length - 1) {
            return;
        }
        if (!select.isAnyDistinct()) {
            tally.hold(rowBytes + pendingBytes);
        } else if (distinctRows.add(row.clone())) {
            tally.hold(rowBytes + pendingBytes + DISTINCT_BYTES + (long) Integer.BYTES * row.length);
        }
    }

    private void countGroups() {
        Object data = H2Reflection.get(GROUP_DATA, select);
        int before = groups;
        groups = data != null && H2Reflection.get(GROUPS, data) instanceof Map<?, ?> all ? all.size() : 0;
        if (groups > before) {
            long groupBytes =
                    rowBytes + StatementMemory.GROUP_COLUMN_BYTES * (1 + keys.length) + aggregateBytes + referenceBytes;
            tally.hold((groups - before) * groupBytes + pendingBytes);
        }
    }

    @SuppressWarnings("ReferenceEquality") // Each group has an array of its own.
    private void countGroupInOrder() {
        Object data = H2Reflection.get(GROUP_DATA, select);
        Object group = data == null ? null : H2Reflection.get(GROUP_STATE, data);
        if (group != lastGroup) {
            lastGroup = group;
            tally.giveBack(groupValueBytes);
            dropGroups();
            tally.hold(rowBytes);
        }
    }

    private void noticeRestart() {
        TableFilter top = select.getTopTableFilter();
        if (H2Reflection.get(SCANNED, top) instanceof Integer scanned && scanned < RUN_MARK) {
            H2Reflection.set(SCANNED, top, RUN_MARK);
            tally.onRestart();
            dropGroups();
            distinctRows.clear();
            pendingBytes = 0;
        }
    }

    private void dropGroups() {
        groups = 0;
        groupValueBytes = 0;
        functions.forEach(AggregateMemoryMeter::onGroupsDropped);
    }
}
