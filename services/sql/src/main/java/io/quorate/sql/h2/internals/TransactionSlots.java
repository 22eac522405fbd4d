package io.quorate.sql.h2.internals;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.h2.engine.SessionLocal;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.tx.TransactionStore;

/**
 * Gives a database room for more than the 255 open transactions that H2 allows. H2's own setting for that is a property
 * of the whole JVM, which it may have read before the service starts.
 */
public final class TransactionSlots {
    /** More than the snapshots, the speculations and the service's own sessions together, each of which takes one. */
    private static final int COUNT = 2048;

    private static final Field LOGS = H2Reflection.field(TransactionStore.class, "undoLogs");
    private static final Field OPEN = H2Reflection.field(TransactionStore.class, "transactions");
    private static final Field LAST = H2Reflection.field(TransactionStore.class, "maxTransactionId");

    private TransactionSlots() {}

    /** Call it on a new database, before another thread uses it. H2 numbers transactions from 1. */
    public static void enlarge(SessionLocal session) {
        TransactionStore store = session.getDatabase().getStore().getTransactionStore();
        MVMap<?, ?>[] logs = (MVMap<?, ?>[]) Objects.requireNonNull(H2Reflection.get(LOGS, store));
        AtomicReferenceArray<?> open = (AtomicReferenceArray<?>) Objects.requireNonNull(H2Reflection.get(OPEN, store));
        AtomicReferenceArray<Object> larger = new AtomicReferenceArray<>(COUNT + 1);
        for (int number = 0; number < Math.min(open.length(), larger.length()); number++) {
            larger.set(number, open.get(number));
        }
        H2Reflection.set(LOGS, store, Arrays.copyOf(logs, COUNT + 1));
        H2Reflection.set(OPEN, store, larger);
        H2Reflection.set(LAST, store, COUNT);
    }
}
