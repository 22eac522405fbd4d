package io.quorate.sql.h2;

import io.quorate.sql.engine.Blocked;
import io.quorate.sql.engine.Session;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** Counts the bytes that rows take in the heap. What is committed is the same on every replica, and has a quota. */
final class Storage {
    /** A transaction that has written more than the first waits while the others together hold more than the second. */
    private static final long SMALL_BYTES = 1L << 20;

    private static final long UNCOMMITTED_BYTES = 256L << 20;

    private record Change(OrderedTable table, long bytes) {}

    /** H2 compares tables by their number, which a dropped one loses. */
    private final IdentityHashMap<OrderedTable, Long> tables = new IdentityHashMap<>();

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

    Account open(Session session) {
        Account account = new Account(session);
        accounts.add(account);
        return account;
    }

    void drop(OrderedTable table) {
        committed -= Objects.requireNonNullElse(tables.remove(table), 0L);
    }

    /** What one session's open transaction has added and removed. */
    final class Account {
        private final Session session;
        private final List<Change> changes = new ArrayList<>();
        private long growth;
        private long added;

        private Account(Session session) {
            this.session = session;
        }

        long growth() {
            return growth;
        }

        int mark() {
            return changes.size();
        }

        /** A statement that has so far only shrunk the rows may go on, whatever the quota. */
        void requireRoom(long bytes, long growthBefore) {
            if (growth + bytes > growthBefore && committed + growth + bytes > quota) {
                throw SqlError.atQuota(quota);
            }
            if (added + bytes > SMALL_BYTES && uncommitted - added > UNCOMMITTED_BYTES) {
                throw new Blocked(accounts.stream()
                        .filter(other -> !other.equals(this) && other.added > 0)
                        .map(other -> other.session)
                        .collect(Collectors.toSet()));
            }
        }

        /** The bytes of a row that is removed are negative. */
        void note(OrderedTable table, long bytes) {
            if (bytes != 0) {
                changes.add(new Change(table, bytes));
                count(bytes, 1);
            }
        }

        void forgetFrom(int mark) {
            List<Change> forgotten = changes.subList(mark, changes.size());
            forgotten.forEach(change -> count(change.bytes(), -1));
            forgotten.clear();
        }

        void commit() {
            changes.forEach(change -> tables.merge(change.table(), change.bytes(), Long::sum));
            committed += growth;
            forgetFrom(0);
        }

        private void count(long bytes, int sign) {
            growth += sign * bytes;
            added += sign * Math.max(0, bytes);
            uncommitted += sign * Math.max(0, bytes);
        }
    }
}
