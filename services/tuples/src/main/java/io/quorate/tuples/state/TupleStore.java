package io.quorate.tuples.state;

import io.quorate.ServiceException;
import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.SpaceSettings;
import io.quorate.tuples.wire.TupleFields;
import io.quorate.tuples.wire.TupleRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The whole replicated state of the tuple space: the spaces, loans, waiters, grants and settings. Operations change
 * tuples and loans only through an {@link UndoableEdit}, so that a failed step can be undone.
 */
public final class TupleStore {
    static final long FIRST_CAPACITY_BYTES = 2L << 30;

    public final NavigableMap<String, StoredSpace> spaces = new TreeMap<>();
    public final TupleMemoryBudget memory = new TupleMemoryBudget();
    public final SpaceAccessControl accessControl = new SpaceAccessControl(memory);
    public final WaiterRegistry waiters = new WaiterRegistry(memory);
    public final ExpiryIndex<StoredTuple> rowExpiries =
            new ExpiryIndex<>(row -> row.number, row -> row.dueMillis, row -> row.session);
    public final ExpiryIndex<StoredLoan> leaseExpiries = new ExpiryIndex<>(
            StoredLoan::number, StoredLoan::dueMillis, lease -> lease.borrower().session());
    public final Map<Long, StoredLoan> leases = new HashMap<>();

    /**
     * The number of the newest tuple or loan. Loans' numbers serve as fencing tokens, so no committed number is used
     * again.
     */
    public long lastNumber;

    public long capacityBytes = FIRST_CAPACITY_BYTES;
    long bytes;
    public AllowList creators = AllowList.EVERYONE;

    /**
     * Whether it has ever had a policy, or a tuple that not everyone may read. If so, only the administrator may fetch
     * a backup. It is never reset, because checkpoints can outlive the tuple.
     */
    public boolean hasHeldRestrictedData;

    private final FieldHasher hasher;

    public TupleStore(FieldHasher hasher) {
        this.hasher = hasher;
        create(TupleRequest.DEFAULT_SPACE).setRules(SpaceSettings.OPEN.ownedBy(AllowList.of()));
    }

    public StoredSpace create(String name) {
        return spaces.computeIfAbsent(name, absent -> {
            memory.addData(TupleMemoryBudget.SPACE_BYTES);
            return new StoredSpace(name, hasher);
        });
    }

    /** Removes a space that has no waiters, with its tuples and loans. */
    public void delete(StoredSpace space) {
        for (StoredTuple row : space.all()) {
            setLease(row, null);
            leave(row);
        }
        spaces.remove(space.name);
        memory.addData(-TupleMemoryBudget.SPACE_BYTES);
    }

    /** Returns the heap that a tuple adds. It must be called while the tuple is not counted in its space. */
    static long heapBytes(StoredTuple row) {
        int length = TupleFields.count(row.fields);
        return TupleMemoryBudget.ofRow(row)
                + (row.space.tuplesByLength[length] == 0 ? TupleMemoryBudget.ofTable(length) : 0);
    }

    public StoredSpace space(String name) {
        StoredSpace space = spaces.get(name);
        if (space == null) {
            throw new ServiceException("There is no space '" + name + "'.");
        }
        return space;
    }

    /** Adds a tuple to the counts, the memory budget and the expiry index. {@link StoredSpace#link} makes it searchable. */
    public void enter(StoredTuple row) {
        memory.addData(heapBytes(row));
        account(row, 1);
        rowExpiries.add(row);
    }

    /** Reverses {@link #enter}. */
    void leave(StoredTuple row) {
        account(row, -1);
        memory.addData(-heapBytes(row));
        rowExpiries.remove(row);
    }

    private void account(StoredTuple row, int sign) {
        long change = sign * row.weight();
        row.space.tuples += sign;
        row.space.tuplesByLength[TupleFields.count(row.fields)] += sign;
        row.space.bytes += change;
        bytes += change;
    }

    void setDue(StoredTuple row, long dueMillis) {
        rowExpiries.remove(row);
        row.dueMillis = dueMillis;
        rowExpiries.add(row);
    }

    public void setLease(StoredTuple row, @Nullable StoredLoan lease) {
        StoredLoan before = row.lease;
        if (before != null) {
            leases.remove(before.number());
            leaseExpiries.remove(before);
            row.space.loans--;
            memory.hold(before.borrower().identity(), -TupleMemoryBudget.LOAN_BYTES);
        }
        row.lease = lease;
        if (lease != null) {
            leases.put(lease.number(), lease);
            leaseExpiries.add(lease);
            row.space.loans++;
            memory.hold(lease.borrower().identity(), TupleMemoryBudget.LOAN_BYTES);
        }
    }

    public long nextDueMillis() {
        return Math.min(rowExpiries.nextDueMillis(), leaseExpiries.nextDueMillis());
    }
}
