package io.quorate.sql.h2.internals;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.h2.engine.Database;
import org.h2.engine.SessionLocal;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.db.Store;
import org.h2.mvstore.type.LongDataType;
import org.h2.result.SearchRow;
import org.h2.table.Table;

/**
 * Sorts all rows of a table, which in files may be larger than the heap. It then writes sorted runs to the database's own file, and
 * merges them. H2's ORDER BY would hold thousands of rows however long they are, and write the rest to the system's temporary
 * directory, where they take several times their size.
 */
final class RowSorter implements AutoCloseable {
    /** A run may take one of so many parts of the heap. */
    private static final int PARTS_OF_HEAP = 32;

    /** The rows of a run that are still to be merged. It holds none itself, since there may be many runs of long rows. */
    private record Run(long first, long end) {}

    private final Store store;
    private final Comparator<SearchRow> order;
    private final long maxRunBytes;

    /** The runs, one after another. If a crash leaves this map behind, H2 removes it at the next start. */
    private final MVMap<Long, SearchRow> written;

    private final List<Run> runs = new ArrayList<>();
    private final List<SearchRow> held = new ArrayList<>();
    private long heldBytes;

    /** Sorts by the values at some places, with NULL first. */
    RowSorter(SessionLocal session, Table table, int[] places, long heapBytes) {
        Database database = session.getDatabase();
        this.store = database.getStore();
        this.order = (left, right) -> {
            int sign = 0;
            for (int i = 0; sign == 0 && i < places.length; i++) {
                sign = session.compare(left.getValue(places[i]), right.getValue(places[i]));
            }
            return sign;
        };
        // Rows that are in the heap already take no more of it for being held here.
        this.maxRunBytes = database.isPersistent() ? heapBytes / PARTS_OF_HEAP : Long.MAX_VALUE;
        this.written = store.getMvStore()
                .openMap(
                        store.nextTemporaryMapName(),
                        new MVMap.Builder<Long, SearchRow>()
                                .keyType(LongDataType.INSTANCE)
                                .valueType(table.getRowFactory().getRowDataType()));
    }

    void add(SearchRow row) {
        held.add(row);
        heldBytes += row.getMemory();
        if (heldBytes > maxRunBytes) {
            writeRun();
        }
    }

    void forEachInOrder(Consumer<SearchRow> rows) {
        if (runs.isEmpty()) {
            held.sort(order);
            held.forEach(rows);
            return;
        }
        if (!held.isEmpty()) {
            writeRun();
        }
        PriorityQueue<Run> next = new PriorityQueue<>(Comparator.comparing(run -> written.get(run.first()), order));
        next.addAll(runs);
        for (Run run = next.poll(); run != null; run = next.poll()) {
            rows.accept(written.get(run.first()));
            if (run.first() + 1 < run.end()) {
                next.add(new Run(run.first() + 1, run.end()));
            }
        }
    }

    private void writeRun() {
        held.sort(order);
        long first = written.sizeAsLong();
        for (int i = 0; i < held.size(); i++) {
            written.put(first + i, held.get(i));
        }
        runs.add(new Run(first, first + held.size()));
        held.clear();
        heldBytes = 0;
    }

    @Override
    public void close() {
        store.getMvStore().removeMap(written);
    }
}
