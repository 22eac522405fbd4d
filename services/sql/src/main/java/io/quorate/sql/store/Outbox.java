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

/** Writes that are on their way to the database. Each must find its one row. */
final class Outbox {
    /** Bounds one batch or merged statement. */
    private static final int PART_ROWS = 1024;

    private static final long PART_BYTES = 16 << 20;

    /** Bounds one round trip. Each combination of statements must be prepared. */
    private static final int MOST_TOGETHER = 12;

    private final Map<RowWrite, List<@Nullable Object[]>> rows = new LinkedHashMap<>();

    /** No two rows have one key, so their order does not matter. */
    void add(RowWrite write, @Nullable Object[] row) {
        rows.computeIfAbsent(write, each -> new ArrayList<>()).add(row);
    }

    boolean isEmpty() {
        return rows.isEmpty();
    }

    /** If it is to commit, that may be done on the way. */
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
