package io.quorate.sql.portable.store.h2;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.h2.engine.SessionLocal;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.db.Store;
import org.h2.mvstore.type.LongDataType;
import org.h2.result.SearchRow;
import org.h2.table.Table;
import org.h2.value.Value;
import org.h2.value.ValueVarbinary;
import org.h2.value.ValueVarchar;
import org.jspecify.annotations.Nullable;

/**
 * Sorts all rows of a table, which in files may be larger than the heap. In that case it writes sorted runs to the
 * database's own file, and merges them. H2's ORDER BY would hold thousands of rows however long they are, and write the
 * rest to the system's temporary directory, where they take several times their size.
 */
final class ExternalRowSorter implements AutoCloseable {
    /** A run may take the heap's size divided by this. */
    private static final int PARTS_OF_HEAP = 32;

    /** The characters and bytes that a prefix holds in all. */
    static final int PREFIX_LENGTH = 200;

    /**
     * What each value counts for in a prefix beside its content, so that the prefix of a row with many columns is short
     * too.
     */
    private static final int LENGTH_PER_VALUE = 8;

    /**
     * The rows of a run that are still to be merged. There may be many runs of long rows, so it holds only a {@linkplain #prefix
     * prefix} of the first, and the row is read from the file only when two prefixes are equal.
     */
    private record Run(long first, long end, List<Value> prefix) {}

    private final SessionLocal session;
    private final Table table;
    private final int[] places;
    private final long maxRunBytes;

    /** The runs, one after another. If a crash leaves this map behind, H2 removes it at the next start. */
    private @Nullable MVMap<Long, SearchRow> written;

    private final List<Run> runs = new ArrayList<>();
    private final List<SearchRow> held = new ArrayList<>();
    private long heldBytes;

    /** Sorts by the values at some places, with NULL first. */
    ExternalRowSorter(SessionLocal session, Table table, int[] places, long heapBytes) {
        this.session = session;
        this.table = table;
        this.places = places;
        // Rows that are in the heap already take no more of it for being held here.
        this.maxRunBytes = session.getDatabase().isPersistent() ? heapBytes / PARTS_OF_HEAP : Long.MAX_VALUE;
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
            held.sort(this::compare);
            held.forEach(rows);
            return;
        }
        if (!held.isEmpty()) {
            writeRun();
        }
        PriorityQueue<Run> next = new PriorityQueue<>(Comparator.comparing(Run::prefix, this::comparePrefixes)
                .thenComparing(run -> read(run.first()), this::compare));
        next.addAll(runs);
        runs.clear();
        for (Run run = next.poll(); run != null; run = next.poll()) {
            rows.accept(read(run.first()));
            long following = run.first() + 1;
            if (following < run.end()) {
                next.add(new Run(following, run.end(), prefix(read(following))));
            }
        }
    }

    private SearchRow read(long number) {
        return Objects.requireNonNull(written().get(number));
    }

    private int compare(SearchRow left, SearchRow right) {
        int sign = 0;
        for (int i = 0; sign == 0 && i < places.length; i++) {
            sign = session.compare(left.getValue(places[i]), right.getValue(places[i]));
        }
        return sign;
    }

    /**
     * The first values of a row's sort key, of which the last may be cut short. If two rows' prefixes differ, they
     * decide the rows' order.
     */
    private List<Value> prefix(SearchRow row) {
        List<Value> prefix = new ArrayList<>();
        int room = PREFIX_LENGTH;
        for (int i = 0; room > 0 && i < places.length; i++) {
            Value value = row.getValue(places[i]);
            if (value instanceof ValueVarchar) {
                String text = value.getString();
                prefix.add(ValueVarchar.get(text.substring(0, Math.min(text.length(), room))));
                room -= text.length();
            } else if (value instanceof ValueVarbinary) {
                byte[] bytes = value.getBytesNoCopy();
                prefix.add(ValueVarbinary.getNoCopy(Arrays.copyOf(bytes, Math.min(bytes.length, room))));
                room -= bytes.length;
            } else {
                prefix.add(value);
            }
            room -= LENGTH_PER_VALUE;
        }
        return prefix;
    }

    /** Two prefixes that are equal so far have the same number of values, so only the left one's length is tested. */
    private int comparePrefixes(List<Value> left, List<Value> right) {
        int sign = 0;
        for (int i = 0; sign == 0 && i < left.size(); i++) {
            sign = session.compare(left.get(i), right.get(i));
        }
        return sign;
    }

    private void writeRun() {
        held.sort(this::compare);
        MVMap<Long, SearchRow> file = written();
        long first = file.sizeAsLong();
        for (int i = 0; i < held.size(); i++) {
            file.put(first + i, held.get(i));
        }
        runs.add(new Run(first, first + held.size(), prefix(held.get(0))));
        held.clear();
        heldBytes = 0;
    }

    /**
     * Opens the map for the runs at its first use. A file can create only a limited number of maps in its life, so a
     * sort that fits in the heap opens none.
     */
    private MVMap<Long, SearchRow> written() {
        if (written == null) {
            Store store = session.getDatabase().getStore();
            written = store.getMvStore()
                    .openMap(
                            store.nextTemporaryMapName(),
                            new MVMap.Builder<Long, SearchRow>()
                                    .keyType(LongDataType.INSTANCE)
                                    .valueType(table.getRowFactory().getRowDataType()));
            ExactPageSizes.measureEveryEntry(written);
        }
        return written;
    }

    @Override
    public void close() {
        if (written != null) {
            written.getStore().removeMap(written);
        }
    }
}
