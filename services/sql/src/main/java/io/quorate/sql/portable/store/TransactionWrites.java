package io.quorate.sql.portable.store;

import io.quorate.sql.engine.DatabaseMemory;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.LockConflictException;
import io.quorate.sql.portable.store.database.DatabaseConnection;
import io.quorate.sql.portable.store.database.DatabaseConnectionPool;
import io.quorate.sql.portable.store.database.LengthHistogram;
import io.quorate.sql.portable.store.database.RowWriteBatch;
import io.quorate.sql.portable.store.database.RowWriteStatement;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.store.h2.DirectCommit;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one transaction has locked and changed, with an undo log for its savepoints.
 *
 * <p>A change is sent to the database only when a query could see it, or at the commit, so most speculative
 * transactions never write there. The database has no constraint except each table's key, so changes can be sent in any
 * order, and can be sent again after the connection was taken away. Rows are locked here before they are sent, so that
 * no write ever waits in the database.
 */
final class TransactionWrites implements DatabaseConnection.Holder {

    /** With more unsent changes than this, sending them is cheaper than searching them for every query. */
    private static final int MOST_SEARCHED = 64;

    /**
     * The largest transaction that is committed directly. A direct commit copies all its old and new rows in the heap,
     * whereas a transaction of H2's can use its files.
     */
    private static final long MOST_COPIED_BYTES = 1 << 20;

    private static final class Entry {
        final StoredTable table;
        final StoredTable.Key key;

        /** Whether the row was changed, or else only locked. */
        boolean changed;

        @Nullable
        Object @Nullable [] committed;

        @Nullable
        Object @Nullable [] row;

        /** The row as the database's open transaction has it. */
        @Nullable
        Object @Nullable [] sent;

        /**
         * Whether the database may hold a lock on the row too. Only the end of the transaction frees that, so the
         * service's lock must stay as well.
         */
        boolean touched;

        Entry(StoredTable table, StoredTable.Key key) {
            this.table = table;
            this.key = key;
        }
    }

    /**
     * One step to undo: a lock that was taken if {@code made} is set, and otherwise the replacement of {@code row}.
     *
     * @param written the heap of the new row
     * @param fetched the heap of the old row, if the change brought it into the heap
     */
    private record Undo(Entry entry, boolean made, @Nullable Object @Nullable [] row, long written, long fetched) {}

    final KeyBloomFilter.Uncommitted seen;

    private final EngineSession owner;
    private final DatabaseConnectionPool pool;
    private final DatabaseMemory memory;
    private final Map<StoredTable.Key, EngineSession> locks;
    private Map<StoredTable.Key, Entry> entries = new LinkedHashMap<>();
    private final Map<StoredTable, Set<Entry>> unsent = new LinkedHashMap<>();

    /** The rows added to each table, and their bytes in the quota and in the memory budget. */
    private final Map<StoredTable, long[]> growth = new LinkedHashMap<>();

    /** The lengths of all rows that the transaction has written, including those that were undone. */
    private final Map<StoredTable, LengthHistogram> lengths = new HashMap<>();

    private List<Undo> undos = new ArrayList<>();
    private long written;

    /** The heap of the committed rows that it has replaced, also if that was undone. */
    private long replaced;

    private int mostEntries;
    private @Nullable DatabaseConnection databaseConnection;

    /** The rows of a direct commit, which uses no transaction of the database, from {@link #sendAll} to {@link #end}. */
    private @Nullable DirectCommit direct;

    TransactionWrites(
            EngineSession owner,
            DatabaseConnectionPool pool,
            DatabaseMemory memory,
            Map<StoredTable.Key, EngineSession> locks,
            KeyBloomFilter.Uncommitted seen) {
        this.seen = seen;
        this.owner = owner;
        this.pool = pool;
        this.memory = memory;
        this.locks = locks;
    }

    /**
     * The connection on which the transaction's queries must run: the one that has its changes, or else any free one.
     */
    DatabaseConnection databaseConnection() throws SQLException {
        return databaseConnection != null ? databaseConnection : pool.free();
    }

    void lock(StoredTable table, StoredTable.Key key) {
        EngineSession holder = locks.putIfAbsent(key, owner);
        if (holder == null) {
            Entry entry = new Entry(table, key);
            entries.put(key, entry);
            undos.add(new Undo(entry, true, null, 0, 0));
            mostEntries = Math.max(mostEntries, entries.size());
        } else if (!holder.equals(owner)) {
            throw new LockConflictException(Set.of(holder));
        }
    }

    /**
     * True if the transaction has written a row with this key, false if it has deleted it, and null if it has not
     * changed it.
     */
    @Nullable
    Boolean has(StoredTable.Key key) {
        Entry entry = entries.get(key);
        return (entry == null || !entry.changed) ? null : entry.row != null;
    }

    /** The row that the transaction has written with this key, or null if it has deleted it or not changed it. */
    @Nullable
    Object @Nullable [] row(StoredTable.Key key) {
        Entry entry = entries.get(key);
        return entry == null ? null : entry.row;
    }

    /** Locks a key and replaces its row. A null row is one that does not exist. */
    void put(
            StoredTable table,
            StoredTable.Key key,
            @Nullable Object @Nullable [] old,
            @Nullable Object @Nullable [] row) {
        lock(table, key);
        Entry entry = Objects.requireNonNull(entries.get(key));
        // If the tables are in the heap, the old row is already counted there.
        long fetched = memory.rowsInHeap() ? 0 : table.heapBytes(old);
        if (!entry.changed) {
            entry.changed = true;
            replaced += table.heapBytes(old);
            entry.committed = old;
            entry.sent = old;
            entry.row = old;
        }
        long heapBytes = table.heapBytes(row);
        undos.add(new Undo(entry, false, entry.row, heapBytes, fetched));
        written += heapBytes + fetched;
        lengths.computeIfAbsent(table, each -> new LengthHistogram(each.types.size()))
                .add(row, 1);
        set(entry, row);
    }

    long rows(StoredTable table) {
        long[] grown = growth.get(table);
        return table.rows + (grown == null ? 0 : grown[0]);
    }

    long bytes(StoredTable table) {
        long[] grown = growth.get(table);
        return table.bytes + (grown == null ? 0 : grown[1]);
    }

    int longest(StoredTable table, int column) {
        LengthHistogram own = lengths.get(table);
        return Math.max(table.lengths.longest(column), own == null ? 0 : own.longest(column));
    }

    /** The bytes that it has added to all tables. */
    long growth() {
        long bytes = 0;
        for (long[] grown : growth.values()) {
            bytes += grown[1];
        }
        return bytes;
    }

    /** The heap that it has added to all tables. */
    long heapGrowth() {
        long bytes = 0;
        for (long[] grown : growth.values()) {
            bytes += grown[2];
        }
        return bytes;
    }

    /** The heap of the rows that it has inserted or updated, and of their old versions if those are stored outside it. */
    long written() {
        return written;
    }

    /** The heap of the largest row that it has inserted or updated since a mark, or 0. */
    long largestRowSince(int mark) {
        long largest = 0;
        for (Undo undo : undos.subList(mark, undos.size())) {
            largest = Math.max(largest, undo.written());
        }
        return largest;
    }

    long heldBytes() {
        return written + mostEntries * EngineSession.LOCK_BYTES;
    }

    /** Sends a table's unsent changes to the database, if one may be to a row whose key starts with these values. */
    void flushChanges(StoredTable table, List<@Nullable Object> start) throws SQLException {
        Set<Entry> waiting = unsent.get(table);
        if (waiting != null && mayHold(table, waiting, new StoredTable.Key(table.table.name(), start))) {
            RowWriteBatch writes = new RowWriteBatch();
            collect(table, writes);
            send(writes, false);
        }
    }

    private boolean mayHold(StoredTable table, Set<Entry> waiting, StoredTable.Key start) {
        int length = start.values().size();
        if (length == table.key.length) {
            return waiting.contains(entries.get(start));
        }
        if (waiting.size() > MOST_SEARCHED) {
            return true;
        }
        for (Entry entry : waiting) {
            if (entry.key.values().subList(0, length).equals(start.values())) {
                return true;
            }
        }
        return false;
    }

    int mark() {
        return undos.size();
    }

    void rollBackTo(int mark) {
        while (undos.size() > mark) {
            Undo undo = undos.remove(undos.size() - 1);
            Entry entry = undo.entry();
            written -= undo.written() + undo.fetched();
            if (!undo.made()) {
                set(entry, undo.row());
            } else if (!entry.touched) {
                entries.remove(entry.key);
                locks.remove(entry.key);
                unsent.getOrDefault(entry.table, new HashSet<>()).remove(entry);
            }
        }
    }

    @Override
    public void withdraw() throws SQLException {
        DatabaseConnection held = databaseConnection;
        databaseConnection = null;
        for (Entry entry : entries.values()) {
            if (entry.touched) {
                entry.sent = entry.committed;
                set(entry, entry.row);
            }
        }
        if (held != null) {
            held.end(false);
        }
    }

    /** Sends what is left, as the last thing before the transaction is committed. */
    void sendAll() throws SQLException {
        RowWriteBatch writes = new RowWriteBatch();
        List.copyOf(unsent.keySet()).forEach(table -> collect(table, writes));
        DirectCommit commit = databaseConnection == null && written + replaced <= MOST_COPIED_BYTES && !writes.isEmpty()
                ? pool.directCommit()
                : null;
        if (commit == null) {
            send(writes, true);
        } else {
            writes.addTo(commit);
            direct = commit;
        }
    }

    /** Ends the transaction, and returns the tables that it changed for good. A commit follows {@link #sendAll}. */
    List<StoredTable> end(boolean commit) throws SQLException {
        seen.end(commit);
        if (mostEntries == 0) {
            return List.of();
        }
        try {
            if (commit) {
                for (Entry entry : entries.values()) {
                    entry.table.lengths.add(entry.committed, -1);
                    entry.table.lengths.add(entry.row, 1);
                    long keepable = pool.vendor.mostKeptBySnapshot(entry.table.heapBytes);
                    if (keepable > 0 && entry.changed) {
                        memory.retainedBySnapshots()
                                .onChanged(
                                        entry.key.table(),
                                        Math.max(entry.table.heapBytes(entry.committed), EngineSession.LOCK_BYTES),
                                        keepable);
                    }
                }
            }
            if (databaseConnection != null) {
                databaseConnection.end(commit);
            } else if (commit && direct != null) {
                direct.commit();
            }
            List<StoredTable> changed = commit ? List.copyOf(growth.keySet()) : List.of();
            for (StoredTable table : changed) {
                table.rows = rows(table);
                table.bytes = bytes(table);
                table.heapBytes += Objects.requireNonNull(growth.get(table))[2];
            }
            return changed;
        } finally {
            databaseConnection = null;
            direct = null;
            entries.keySet().forEach(locks::remove);
            // Sessions are reused, and a cleared collection would keep the capacity that its longest transaction
            // needed.
            entries = new LinkedHashMap<>();
            undos = new ArrayList<>();
            written = 0;
            replaced = 0;
            mostEntries = 0;
            unsent.clear();
            growth.clear();
            lengths.clear();
        }
    }

    private void set(Entry entry, @Nullable Object @Nullable [] row) {
        long[] grown = growth.computeIfAbsent(entry.table, table -> new long[3]);
        grown[0] += (row == null ? 0 : 1) - (entry.row == null ? 0 : 1);
        grown[1] += StoredTable.bytes(row) - StoredTable.bytes(entry.row);
        grown[2] += entry.table.heapBytes(row) - entry.table.heapBytes(entry.row);
        entry.row = row;
        unsent.computeIfAbsent(entry.table, table -> new LinkedHashSet<>()).add(entry);
    }

    /** Adds the writes that bring a table up to date. */
    private void collect(StoredTable table, RowWriteBatch writes) {
        for (Entry entry : Objects.requireNonNull(unsent.remove(table))) {
            if (entry.row != null) {
                RowWriteStatement write = entry.sent == null ? table.insert : table.update(entry.sent, entry.row);
                if (write != null) {
                    writes.add(write, entry.row);
                }
            } else if (entry.sent != null) {
                writes.add(table.delete, entry.sent);
            }
            entry.sent = entry.row;
            entry.touched = true;
        }
    }

    private void send(RowWriteBatch writes, boolean commits) throws SQLException {
        if (writes.isEmpty()) {
            return;
        }
        if (databaseConnection == null) {
            databaseConnection = pool.free();
            databaseConnection.begin(this);
        }
        writes.send(databaseConnection, pool.merged, commits);
    }
}
