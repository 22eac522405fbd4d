package io.quorate.jdbc.connection;

import io.quorate.jdbc.protocol.SqlProtocolLimits;
import io.quorate.jdbc.text.StatementIntent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The statements that wait for {@code executeBatch}. Consecutive entries with the same text and different parameters
 * are grouped, so that they travel in one request.
 */
final class StatementBatch {
    private static final int PART_BYTES = 512 << 10;
    private static final int FIXED_VALUE_BYTES = 24;

    /** What one request carries. */
    record Part(StatementText text, List<List<@Nullable Object>> parameterSets) {}

    private List<Part> parts = new ArrayList<>();
    private long lastPartBytes;

    void add(StatementText text, List<@Nullable Object> parameters) {
        long bytes = 0;
        for (Object value : parameters) {
            bytes += value instanceof String string
                    ? string.length()
                    : value instanceof byte[] array ? array.length : FIXED_VALUE_BYTES;
        }
        if (parts.isEmpty() || !canJoin(parts.get(parts.size() - 1), text, bytes)) {
            parts.add(new Part(text, new ArrayList<>()));
            lastPartBytes = 0;
        }
        parts.get(parts.size() - 1).parameterSets().add(parameters);
        lastPartBytes += bytes;
    }

    /** Returns the requests to send, and empties the batch. */
    List<Part> take() {
        List<Part> taken = parts;
        parts = new ArrayList<>();
        return taken;
    }

    private boolean canJoin(Part last, StatementText text, long bytes) {
        return last.text().equals(text)
                && text.intent().kind() == StatementIntent.Kind.OTHER
                && last.parameterSets().size() < SqlProtocolLimits.BATCH_SETS
                && lastPartBytes + bytes <= PART_BYTES;
    }
}
