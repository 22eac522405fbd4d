package io.quorate.sql.portable.store.database;

import io.quorate.sql.portable.store.h2.DirectCommit;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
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
public final class RowWriteBatch {
    /** Bounds one batch or merged statement. */
    private static final int PART_ROWS = 1024;

    private static final long PART_BYTES = 16 << 20;

    /** Limits the statements in one round trip, since each combination of statements must be prepared separately. */
    private static final int MOST_TOGETHER = 12;

    private final Map<RowWriteStatement, List<@Nullable Object[]>> rows = new LinkedHashMap<>();

    /** Adds a write. No two writes in a batch may have the same key, so their order does not matter. */
    public void add(RowWriteStatement write, @Nullable Object[] row) {
        rows.computeIfAbsent(write, each -> new ArrayList<>()).add(row);
    }

    public boolean isEmpty() {
        return rows.isEmpty();
    }

    /**
     * Sends the writes. If {@code commits} is set, the last round trip may commit as well, but the caller must still
     * end the transaction.
     */
    public void send(DatabaseConnection databaseConnection, @Nullable MergedStatements merged, boolean commits)
            throws SQLException {
        List<SqlWithValues> statements = new ArrayList<>();
        List<Integer> counts = new ArrayList<>();
        for (Map.Entry<RowWriteStatement, List<@Nullable Object[]>> same : rows.entrySet()) {
            RowWriteStatement write = same.getKey();
            for (Iterator<@Nullable Object[]> rest = same.getValue().iterator(); rest.hasNext(); ) {
                List<SqlWithValues> part = nextPart(write, rest);
                if (merged == null) {
                    databaseConnection.batch(write, part);
                } else if (part.size() < MergedStatements.LEAST_RUNS) {
                    statements.addAll(part);
                    part.forEach(each -> counts.add(1));
                } else {
                    statements.add(merged.write(write, part));
                    counts.add(part.size());
                }
                if (statements.size() >= MOST_TOGETHER) {
                    databaseConnection.writeTogether(statements, counts, false);
                    statements.clear();
                    counts.clear();
                }
            }
        }
        if (!statements.isEmpty()) {
            databaseConnection.writeTogether(statements, counts, commits);
        }
    }

    public void addTo(DirectCommit commit) throws SQLException {
        for (Map.Entry<RowWriteStatement, List<@Nullable Object[]>> same : rows.entrySet()) {
            RowWriteStatement write = same.getKey();
            List<List<@Nullable Object>> values =
                    new ArrayList<>(same.getValue().size());
            same.getValue().forEach(row -> values.add(write.bind(row).values()));
            DatabaseConnection.requireCount(commit.add(write.direct, values), values.size());
        }
    }

    private static List<SqlWithValues> nextPart(RowWriteStatement write, Iterator<@Nullable Object[]> rest) {
        List<SqlWithValues> part = new ArrayList<>();
        for (long bytes = 0; rest.hasNext() && part.size() < PART_ROWS && bytes < PART_BYTES; ) {
            @Nullable Object[] row = rest.next();
            bytes += StoredTable.bytes(row);
            part.add(write.bind(row));
        }
        return part;
    }
}
