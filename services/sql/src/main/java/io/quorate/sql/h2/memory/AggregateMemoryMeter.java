package io.quorate.sql.h2.memory;

import io.quorate.sql.h2.internals.H2Reflection;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.h2.expression.Expression;
import org.h2.expression.aggregate.AbstractAggregate;
import org.h2.expression.aggregate.Aggregate;
import org.h2.expression.aggregate.AggregateType;
import org.h2.expression.analysis.DataAnalysisOperation;
import org.h2.value.Value;
import org.h2.value.ValueDecfloat;
import org.jspecify.annotations.Nullable;

/** Counts the memory that one aggregate or window function keeps, by observing the values that H2 passes to it. */
final class AggregateMemoryMeter {
    /** A row's entry in the list, the partition and the results of one window function. */
    private static final long WINDOW_BYTES = 160;

    /** An aggregate's state in one group, if that is a value of fixed size. */
    private static final long PLAIN_STATE_BYTES = 64;

    /** An aggregate's state in one group, if that is a decimal (not counting its digits) or an empty collection. */
    private static final long LARGE_STATE_BYTES = 192;

    /** One value's entry in an aggregate that keeps all its values. */
    private static final long COLLECTED_BYTES = 64;

    /** LISTAGG also keeps its order and its separator, and copies each text twice on the way to its result. */
    private static final long LISTED_BYTES = 256;

    private static final int LISTED_COPIES = 3;
    private static final int DOUBLE_DIGITS = 17;
    private static final int BITS_PER_DIGIT = 3;

    private static final Set<AggregateType> IGNORING_DISTINCT =
            Set.of(AggregateType.MIN, AggregateType.MAX, AggregateType.EVERY, AggregateType.ANY);

    private static final Field ARGUMENTS = H2Reflection.field(AbstractAggregate.class, "args");
    private static final Field DISTINCT = H2Reflection.field(AbstractAggregate.class, "distinct");
    private static final Field COLLECTED =
            H2Reflection.field(Aggregate.class.getPackageName() + ".AggregateDataCollecting", "values");

    private final DataAnalysisOperation function;
    private final SelectMemoryMeter owner;
    private final @Nullable AggregateType type;
    private final boolean isDistinct;
    private final boolean isDecimal;

    /** A sum has as many digits on each side of the point as the longest of its terms has there. */
    private long wholeDigits;

    private long fractionDigits;

    /**
     * The size of the largest value so far that a group might keep as its state. {@link #allBytes} is the sum of their
     * sizes.
     */
    private long largestBytes;

    private long allBytes;
    private long chargedBytes;

    AggregateMemoryMeter(DataAnalysisOperation function, SelectMemoryMeter owner) {
        this.function = function;
        this.owner = owner;
        this.type = function instanceof Aggregate aggregate ? aggregate.getAggregateType() : null;
        this.isDistinct = type != null
                && !IGNORING_DISTINCT.contains(type)
                && Boolean.TRUE.equals(H2Reflection.get(DISTINCT, function));
        int result = function.getType().getValueType();
        this.isDecimal = result == Value.NUMERIC || result == Value.DECFLOAT;
    }

    /** The bytes that the function keeps for each row of a window, not counting the values. */
    long windowBytes() {
        return isWindowed() ? WINDOW_BYTES + (isDecimal ? LARGE_STATE_BYTES : 0) : 0;
    }

    /** The bytes that the function keeps for each group, not counting the values. */
    long groupBytes() {
        if (isWindowed()) {
            return 0;
        }
        return isDecimal || isDistinct || type == AggregateType.LISTAGG ? LARGE_STATE_BYTES : PLAIN_STATE_BYTES;
    }

    void install() {
        boolean adds = isDecimal && (type == AggregateType.SUM || type == AggregateType.AVG);
        if (type == AggregateType.LISTAGG) {
            meterOperands(LISTED_COPIES);
            meterArgument(value -> owner.holdInGroup(LISTED_BYTES));
        } else if (isWindowed()) {
            meterOperands(1);
            if (adds) {
                meterArgument(value -> owner.holdInGroup(sumBytesWith(value)));
            }
        } else if (isDistinct) {
            boolean shared = H2ValueSizes.areShared(function.getSubexpression(0));
            meterArgument(value -> {
                if (!isCollected(value)) {
                    owner.holdInGroup(COLLECTED_BYTES + (shared ? 0 : H2ValueSizes.bytesOf(value)));
                }
            });
        } else if (adds) {
            meterArgument(value -> onCandidate(sumBytesWith(value)));
        } else if ((type == AggregateType.MIN || type == AggregateType.MAX)
                && !H2ValueSizes.areShared(function.getSubexpression(0))) {
            meterArgument(value -> onCandidate(H2ValueSizes.bytesOf(value) - H2ValueSizes.VALUE_BYTES));
        }
    }

    /** Starts again from zero, because H2 has discarded its groups. */
    void onGroupsDropped() {
        wholeDigits = 0;
        fractionDigits = 0;
        largestBytes = 0;
        allBytes = 0;
        chargedBytes = 0;
    }

    private boolean isWindowed() {
        return function.getOverCondition() != null;
    }

    private void meterOperands(int copies) {
        PreparedTreeWalker.replaceOperands(
                function,
                operand -> copies == 1 && H2ValueSizes.areShared(operand)
                        ? operand
                        : owner.metered(operand, value -> owner.holdInGroup(H2ValueSizes.bytesOf(value) * copies)));
    }

    private void meterArgument(Consumer<Value> meter) {
        Expression[] arguments = (Expression[]) Objects.requireNonNull(H2Reflection.get(ARGUMENTS, function));
        arguments[0] = owner.metered(arguments[0], meter);
    }

    /**
     * Whether a DISTINCT aggregate will not store this value, because it is NULL or is already in the current group's
     * set.
     */
    private boolean isCollected(Value value) {
        if (value.getValueType() == Value.NULL) {
            return true;
        }
        Object state = owner.stateOf(function);
        return state != null
                && COLLECTED.getDeclaringClass().isInstance(state)
                && H2Reflection.get(COLLECTED, state) instanceof Set<?> values
                && values.contains(value);
    }

    /**
     * Charges for a value that might become its group's state. Each group keeps one value, so the total is at most the
     * sum of all values, and also at most the largest value times the number of groups.
     */
    private void onCandidate(long bytes) {
        largestBytes = Math.max(largestBytes, bytes);
        allBytes += bytes;
        long kept = Math.min(allBytes, largestBytes * owner.mostGroups());
        owner.holdInGroup(kept - chargedBytes);
        chargedBytes = kept;
    }

    /**
     * Notes one more term, and returns the bytes for the digits of any sum of the terms so far. H2 adds floating-point
     * numbers exactly too.
     */
    private long sumBytesWith(Value term) {
        int kind = term.getValueType();
        if (kind == Value.NUMERIC || (term instanceof ValueDecfloat decimal && decimal.isFinite())) {
            BigDecimal number = term.getBigDecimal();
            widen((long) number.precision() - number.scale(), number.scale());
        } else if ((kind == Value.DOUBLE || kind == Value.REAL) && term.getDouble() != 0) {
            long magnitude = Math.getExponent(term.getDouble()) / BITS_PER_DIGIT;
            widen(magnitude, DOUBLE_DIGITS - magnitude);
        }
        return (wholeDigits + fractionDigits) / 2;
    }

    private void widen(long whole, long fraction) {
        wholeDigits = Math.max(wholeDigits, whole);
        fractionDigits = Math.max(fractionDigits, fraction);
    }
}
