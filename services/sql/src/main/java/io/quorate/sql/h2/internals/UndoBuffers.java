package io.quorate.sql.h2.internals;

import java.lang.reflect.Field;
import java.sql.Connection;
import java.util.Arrays;
import java.util.Objects;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.tx.TransactionStore;
import org.jspecify.annotations.Nullable;

/**
 * Frees the rows that H2 keeps after their transaction has ended. Each of its undo logs has a buffer of the last 48
 * records, which it overwrites but never clears, so 48 deleted rows of any size would stay in the heap uncounted.
 */
public final class UndoBuffers {
    private static final Field LOGS = H2Reflection.field(TransactionStore.class, "undoLogs");
    private static final Field RECORDS = H2Reflection.field(MVMap.class, "valuesBuffer");

    private UndoBuffers() {}

    /** Clears the buffers of this connection's database that hold nothing of an open transaction. */
    public static void clear(Connection connection) {
        if (!(connection instanceof JdbcConnection own && own.getSession() instanceof SessionLocal session)) {
            return;
        }
        @Nullable
        MVMap<?, ?>[] logs = (MVMap<?, ?>[]) Objects.requireNonNull(
                H2Reflection.get(LOGS, session.getDatabase().getStore().getTransactionStore()));
        // A transaction takes the lowest free number from 1, and its log stays, so the logs have no gaps.
        for (int number = 1; number < logs.length; number++) {
            MVMap<?, ?> log = logs[number];
            if (log == null) {
                return;
            }
            @Nullable Object[] records = (Object[]) Objects.requireNonNull(H2Reflection.get(RECORDS, log));
            if (records[0] != null && !log.getRoot().needFlush()) {
                Arrays.fill(records, null);
            }
        }
    }
}
