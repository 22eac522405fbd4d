package io.quorate.sql.store;

import io.quorate.sql.h2.internals.CommittedWrites;
import io.quorate.sql.portable.Bind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A batch of row writes to send to the database, grouped by statement. Each write must affect exactly one row. Any
 * other count means that the database no longer holds what the replica put there.
 */
final class Outbox {
    /** Bounds one batch or merged statement. */
    private static final int PART_ROWS = 1024;

    private static final long PART_BYTES = 16 << 20;

    /** Limits the statements in one round trip, since each combination of statements must be prepared separately. */
    private static final int MOST_TOGETHER = 12;

    private final Map<RowWrite, List<@Nullable Object[]>> rows = new LinkedHashMap<>();

    /** Adds a write. No two writes in a batch may have the same key, so their order does not matter. */
    void add(RowWrite write, @Nullable Object[] row) {
        rows.computeIfAbsent(write, each -> new ArrayList<>()).add(row);
    }

    boolean isEmpty() {
        return rows.isEmpty();
    }

    /**
     * Sends the writes. If {@code commits} is set, the last round trip may commit as well, but the caller must still
     * end the transaction.
     */
    void send(Link link, @Nullable Merged merged, boolean commits) throws SQLException {
        List<Bind> statements = new ArrayList<>();
        List<Integer> counts = new ArrayList<>();
        for (Map.Entry<RowWrite, List<@Nullable Object[]>> same : rows.entrySet()) {
            RowWrite write = same.getKey();
            for (Iterator<@Nullable Object[]> rest = same.getValue().iterator(); rest.hasNext(); ) {
                List<Bind> part = nextPart(write, rest);
                if (merged == null) {
                    link.batch(write, part);
                } else if (part.size() < Merged.LEAST_RUNS) {
                    statements.addAll(part);
                    part.forEach(each -> counts.add(1));
                } else {
                    statements.add(merged.write(write, part));
                    counts.add(part.size());
                }
                if (statements.size() >= MOST_TOGETHER) {
                    link.writeTogether(statements, counts, false);
                    statements.clear();
                    counts.clear();
                }
            }
        }
        if (!statements.isEmpty()) {
            link.writeTogether(statements, counts, commits);
        }
    }

    void addTo(CommittedWrites commit) throws SQLException {
        for (Map.Entry<RowWrite, List<@Nullable Object[]>> same : rows.entrySet()) {
            RowWrite write = same.getKey();
            List<List<@Nullable Object>> values =
                    new ArrayList<>(same.getValue().size());
            same.getValue().forEach(row -> values.add(write.bind(row).values()));
            Link.requireCount(commit.add(write.direct, values), values.size());
        }
    }

    private static List<Bind> nextPart(RowWrite write, Iterator<@Nullable Object[]> rest) {
        List<Bind> part = new ArrayList<>();
        for (long bytes = 0; rest.hasNext() && part.size() < PART_ROWS && bytes < PART_BYTES; ) {
            @Nullable Object[] row = rest.next();
            bytes += Stored.bytes(row);
            part.add(write.bind(row));
        }
        return part;
    }
}
