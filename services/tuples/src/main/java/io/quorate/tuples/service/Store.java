package io.quorate.tuples.service;

import io.quorate.ServiceException;
import io.quorate.tuples.wire.Request;
import io.quorate.tuples.wire.Rules;
import io.quorate.tuples.wire.Who;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The whole state. Rows and leases change only through an {@link Edit}, which can be undone. */
final class Store {
    static final long FIRST_CAPACITY_BYTES = 2L << 30;

    final NavigableMap<String, Space> spaces = new TreeMap<>();
    final Waiters waiters = new Waiters();
    final Endings<Row> rowEndings = new Endings<>(row -> row.number, row -> row.dueMillis, row -> row.session);
    final Endings<Lease> leaseEndings = new Endings<>(
            Lease::number, Lease::dueMillis, lease -> lease.borrower().session());
    final Map<Long, Lease> leases = new HashMap<>();

    /** Of the newest row or lease. */
    long lastNumber;

    long capacityBytes = FIRST_CAPACITY_BYTES;
    long bytes;
    Who creators = Who.EVERYONE;

    /** Whether it has ever held what not everyone may read. Checkpoints outlive the tuples, so this never goes back. */
    boolean secretive;

    private final Hashes hashes;

    Store(Hashes hashes) {
        this.hashes = hashes;
        create(Request.DEFAULT_SPACE).setRules(Rules.OPEN.ownedBy(Who.of()));
    }

    Space create(String name) {
        return spaces.computeIfAbsent(name, absent -> new Space(name, hashes));
    }

    Space space(String name) {
        Space space = spaces.get(name);
        if (space == null) {
            throw new ServiceException("There is no space '" + name + "'.");
        }
        return space;
    }

    /** Counts a row, whether or not it is linked. */
    void enter(Row row) {
        account(row, 1);
        rowEndings.add(row);
    }

    void leave(Row row) {
        account(row, -1);
        rowEndings.remove(row);
    }

    private void account(Row row, int sign) {
        long change = sign * row.weight();
        row.space.tuples += sign;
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
        }
        row.lease = lease;
        if (lease != null) {
            leases.put(lease.number(), lease);
            leaseEndings.add(lease);
            row.space.loans++;
        }
    }

    long nextDueMillis() {
        return Math.min(rowEndings.nextDueMillis(), leaseEndings.nextDueMillis());
    }
}
