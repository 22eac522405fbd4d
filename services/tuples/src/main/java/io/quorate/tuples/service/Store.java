package io.quorate.tuples.service;

import io.quorate.ServiceException;
import io.quorate.tuples.wire.Fields;
import io.quorate.tuples.wire.Request;
import io.quorate.tuples.wire.Rules;
import io.quorate.tuples.wire.Who;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The whole replicated state of the tuple space: the spaces, loans, waiters, grants and settings. Operations change
 * tuples and loans only through an {@link Edit}, so that a failed step can be undone.
 */
final class Store {
    static final long FIRST_CAPACITY_BYTES = 2L << 30;

    final NavigableMap<String, Space> spaces = new TreeMap<>();
    final Memory memory = new Memory();
    final Rights rights = new Rights(memory);
    final Waiters waiters = new Waiters(memory);
    final Endings<Row> rowEndings = new Endings<>(row -> row.number, row -> row.dueMillis, row -> row.session);
    final Endings<Lease> leaseEndings = new Endings<>(
            Lease::number, Lease::dueMillis, lease -> lease.borrower().session());
    final Map<Long, Lease> leases = new HashMap<>();

    /**
     * The number of the newest tuple or loan. Loans' numbers serve as fencing tokens, so no committed number is used
     * again.
     */
    long lastNumber;

    long capacityBytes = FIRST_CAPACITY_BYTES;
    long bytes;
    Who creators = Who.EVERYONE;

    /**
     * Whether it has ever had a policy, or a tuple that not everyone may read. If so, only the administrator may fetch
     * a backup. It is never reset, because checkpoints can outlive the tuple.
     */
    boolean secretive;

    private final Hashes hashes;

    Store(Hashes hashes) {
        this.hashes = hashes;
        create(Request.DEFAULT_SPACE).setRules(Rules.OPEN.ownedBy(Who.of()));
    }

    Space create(String name) {
        return spaces.computeIfAbsent(name, absent -> {
            memory.addData(Memory.SPACE_BYTES);
            return new Space(name, hashes);
        });
    }

    /** Removes a space that has no waiters, with its tuples and loans. */
    void delete(Space space) {
        for (Row row : space.all()) {
            setLease(row, null);
            leave(row);
        }
        spaces.remove(space.name);
        memory.addData(-Memory.SPACE_BYTES);
    }

    /** Returns the heap that a tuple adds. It must be called while the tuple is not counted in its space. */
    static long heapBytes(Row row) {
        int length = Fields.count(row.fields);
        return Memory.ofRow(row) + (row.space.tuplesByLength[length] == 0 ? Memory.ofShape(length) : 0);
    }

    Space space(String name) {
        Space space = spaces.get(name);
        if (space == null) {
            throw new ServiceException("There is no space '" + name + "'.");
        }
        return space;
    }

    /** Adds a tuple to the counts, the memory budget and the expiry index. {@link Space#link} makes it searchable. */
    void enter(Row row) {
        memory.addData(heapBytes(row));
        account(row, 1);
        rowEndings.add(row);
    }

    /** Reverses {@link #enter}. */
    void leave(Row row) {
        account(row, -1);
        memory.addData(-heapBytes(row));
        rowEndings.remove(row);
    }

    private void account(Row row, int sign) {
        long change = sign * row.weight();
        row.space.tuples += sign;
        row.space.tuplesByLength[Fields.count(row.fields)] += sign;
        row.space.bytes += change;
        bytes += change;
    }

    void setDue(Row row, long dueMillis) {
        rowEndings.remove(row);
        row.dueMillis = dueMillis;
        rowEndings.add(row);
    }

    void setLease(Row row, @Nullable Lease lease) {
        Lease before = row.lease;
        if (before != null) {
            leases.remove(before.number());
            leaseEndings.remove(before);
            row.space.loans--;
            memory.hold(before.borrower().identity(), -Memory.LOAN_BYTES);
        }
        row.lease = lease;
        if (lease != null) {
            leases.put(lease.number(), lease);
            leaseEndings.add(lease);
            row.space.loans++;
            memory.hold(lease.borrower().identity(), Memory.LOAN_BYTES);
        }
    }

    long nextDueMillis() {
        return Math.min(rowEndings.nextDueMillis(), leaseEndings.nextDueMillis());
    }
}
