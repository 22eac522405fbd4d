package io.quorate.sql.h2;

import io.quorate.sql.engine.DatabaseMemory;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.LockConflictException;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Counts the bytes of the stored rows, for the quota and for the memory budget. The counts of committed rows are the
 * same on every replica, so all replicas refuse the same statements.
 */
final class StorageAccounting {
    /**
     * A transaction that has written more than this waits while the other open transactions together hold more than
     * {@link #UNCOMMITTED_BYTES}.
     */
    private static final long SMALL_BYTES = 1L << 20;

    private static final long UNCOMMITTED_BYTES = 256L << 20;

    /** What some rows count for in the quota, and in the memory budget. */
    record Size(long bytes, long heapBytes) {
        static final Size NONE = new Size(0, 0);

        Size plus(Size other) {
            return new Size(bytes + other.bytes, heapBytes + other.heapBytes);
        }

        Size negated() {
            return new Size(-bytes, -heapBytes);
        }
    }

    private record Change(DeterministicTable table, Size size) {}

    final DatabaseMemory memory = new DatabaseMemory();

    /**
     * The committed size of each table. It is keyed by identity, because H2 compares tables by an id that a dropped
     * table loses.
     */
    private final IdentityHashMap<DeterministicTable, Size> tables = new IdentityHashMap<>();

    private final List<Account> accounts = new ArrayList<>();
    private long quota = Long.MAX_VALUE;
    private long committed;
    private long uncommitted;

    void setQuota(long bytes) {
        quota = bytes;
    }

    long committed() {
        return committed;
    }

    long heapBytes(DeterministicTable table) {
        return tables.getOrDefault(table, Size.NONE).heapBytes();
    }

    Account open(EngineSession session) {
        Account account = new Account(session);
        accounts.add(account);
        return account;
    }

    void drop(DeterministicTable table) {
        addCommitted(Objects.requireNonNullElse(tables.remove(table), Size.NONE).negated());
    }

    /** Throws unless the committed rows can grow by this much within the quota and the memory budget. */
    void requireRoom(Size growth) {
        if (growth.bytes() > 0 && committed + growth.bytes() > quota) {
            throw SqlError.atQuota(quota);
        }
        if (growth.heapBytes() > 0) {
            memory.requireRoom(growth.heapBytes());
        }
    }

    /** Adds to a table's committed size after its columns or indexes have changed. */
    void grow(DeterministicTable table, Size growth) {
        tables.merge(table, growth, Size::plus);
        addCommitted(growth);
    }

    private void addCommitted(Size size) {
        committed += size.bytes();
        memory.addCommitted(size.heapBytes());
    }

    /** What one session's open transaction has added and removed. */
    final class Account {
        private final EngineSession session;
        private List<Change> changes = new ArrayList<>();
        private Size growth = Size.NONE;
        private Size added = Size.NONE;

        private Account(EngineSession session) {
            this.session = session;
        }

        Size growth() {
            return growth;
        }

        /** The heap of the rows that it has inserted or updated. */
        long written() {
            return added.heapBytes();
        }

        int mark() {
            return changes.size();
        }

        /**
         * Throws unless these new rows fit. A statement that has not grown the database on balance may go on even above
         * the quota.
         *
         * @param largestRow the heap of the largest of these rows
         */
        void requireRoom(Size rows, long largestRow, Size growthBefore) {
            Size grown = growth.plus(rows);
            if (grown.bytes() > growthBefore.bytes() && committed + grown.bytes() > quota) {
                throw SqlError.atQuota(quota);
            }
            memory.requireRowFits(largestRow);
            memory.requireRoom(growthBefore.heapBytes(), grown.heapBytes(), written() + rows.heapBytes());
            if (added.bytes() + rows.bytes() > SMALL_BYTES && uncommitted - added.bytes() > UNCOMMITTED_BYTES) {
                throw new LockConflictException(accounts.stream()
                        .filter(other -> !other.equals(this) && other.added.bytes() > 0)
                        .map(other -> other.session)
                        .collect(Collectors.toSet()));
            }
        }

        void requireRoomToHold(long moreBytes) {
            memory.requireRoomToHold(written() + moreBytes);
        }

        /** Records rows that were added or, with a negative size, removed. */
        void note(DeterministicTable table, Size size) {
            if (size.bytes() != 0) {
                changes.add(new Change(table, size));
                count(size, size.bytes() > 0);
            }
        }

        void forgetFrom(int mark) {
            List<Change> forgotten = changes.subList(mark, changes.size());
            forgotten.forEach(
                    change -> count(change.size().negated(), change.size().bytes() > 0));
            forgotten.clear();
        }

        void commit() {
            for (Change change : changes) {
                memory.retainedBySnapshots()
                        .onChanged(
                                change.table().getName(),
                                Math.abs(change.size().heapBytes()),
                                heapBytes(change.table()));
                tables.merge(change.table(), change.size(), Size::plus);
            }
            addCommitted(growth);
            rollBack();
        }

        void rollBack() {
            forgetFrom(0);
            // Sessions are reused, and a cleared list would keep the capacity that its longest transaction needed.
            changes = new ArrayList<>();
        }

        private void count(Size size, boolean ofAddedRows) {
            growth = growth.plus(size);
            if (ofAddedRows) {
                added = added.plus(size);
                uncommitted += size.bytes();
            }
        }
    }
}
