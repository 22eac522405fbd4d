package io.quorate.benchmarks.chaos;

import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call on one key in the recorded history, as its caller saw it. Values are numbers, and null stands for a missing
 * key.
 *
 * @param endNanos {@link #NEVER} for a write whose outcome is unknown, which may take effect at any later time or
 *     not at all
 * @param result what a get read, an add's sum, or 1 if a delete found the key and 0 if it did not
 */
record RecordedCall(
        int caller,
        Kind kind,
        long argument,
        long startNanos,
        long endNanos,
        @Nullable Long result) {
    static final long NEVER = Long.MAX_VALUE;

    enum Kind {
        PUT,
        GET,
        ADD,
        DELETE
    }

    boolean isUnknown() {
        return endNanos == NEVER;
    }

    /**
     * Whether the call's result is what it would get if the key had this value. A call whose outcome is unknown fits
     * any value.
     */
    boolean fits(@Nullable Long value) {
        return isUnknown() || Objects.equals(result, resultOn(value));
    }

    @Nullable
    Long resultOn(@Nullable Long value) {
        return switch (kind) {
            case PUT -> null;
            case GET, ADD -> valueAfter(value);
            case DELETE -> Long.valueOf(value == null ? 0 : 1);
        };
    }

    @Nullable
    Long valueAfter(@Nullable Long value) {
        return switch (kind) {
            case PUT -> Long.valueOf(argument);
            case GET -> value;
            case ADD -> Long.valueOf((value == null ? 0 : value) + argument);
            case DELETE -> null;
        };
    }

    static String show(@Nullable Long value) {
        return value == null ? "missing" : value.toString();
    }

    @Override
    public String toString() {
        String what = switch (kind) {
            case PUT -> "put " + argument;
            case GET -> "get -> " + show(result);
            case ADD -> "add " + argument + (isUnknown() ? "" : " -> " + result);
            case DELETE -> "delete" + (isUnknown() ? "" : Objects.equals(result, 0L) ? " -> missing" : " -> found");
        };
        String end = isUnknown() ? "(outcome unknown)" : String.format(Locale.ROOT, "to %.4f s", endNanos / 1e9);
        return String.format(Locale.ROOT, "%.4f s %s, caller %d: %s", startNanos / 1e9, end, caller, what);
    }
}
