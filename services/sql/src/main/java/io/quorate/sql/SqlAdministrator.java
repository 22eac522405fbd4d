package io.quorate.sql;

import io.quorate.Administrator;
import io.quorate.jdbc.protocol.SqlEncoding;
import io.quorate.sql.state.CallerRights;
import io.quorate.sql.state.RightsTable;
import io.quorate.sql.state.StorageQuota;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Sets identities' rights and the quota, which are replicated state that no client can change. Thread-safe.
 *
 * <p>Repeating a call is harmless. Calls fail as the {@link Administrator}'s do, and with a {@link
 * io.quorate.ServiceException} if an identity is not {@link #OTHERS} or 1 to 64 ASCII letters, digits, dots,
 * underscores or hyphens.
 */
public final class SqlAdministrator {
    /** Stands for every identity that has no rights of its own. In a new cluster they have none. */
    public static final String OTHERS = RightsTable.OTHERS;

    private static final Map<Right, Integer> BITS =
            Map.of(Right.READ, CallerRights.READ, Right.WRITE, CallerRights.WRITE, Right.SCHEMA, CallerRights.SCHEMA);

    /**
     * The quota, and how much of it is used.
     *
     * @param quotaBytes as {@link SqlAdministrator#setQuota} set it
     * @param storedBytes what the committed rows count for
     */
    public record Usage(long quotaBytes, long storedBytes) {}

    private final UnaryOperator<byte[]> invoke;

    /** Wraps an administrator, which remains the caller's to close. */
    public SqlAdministrator(Administrator administrator) {
        this(administrator::invoke);
    }

    SqlAdministrator(UnaryOperator<byte[]> invoke) {
        this.invoke = invoke;
    }

    /**
     * Gives an identity, or {@link #OTHERS}, exactly these rights. An open transaction needs them when it commits.
     *
     * @throws io.quorate.RefusedException if {@link #rights} would have more than 10,000 entries
     */
    public void setRights(String identity, Set<Right> rights) {
        call(RightsTable.setCommand(
                identity, rights.stream().mapToInt(BITS::get).sum()));
    }

    /**
     * Removes an identity's own rights, so that those of {@link #OTHERS} apply to it. Resetting {@link #OTHERS} leaves
     * them no rights, as in a new cluster.
     */
    public void resetRights(String identity) {
        call(identity.equals(OTHERS) ? RightsTable.setCommand(OTHERS, 0) : RightsTable.resetCommand(identity));
    }

    /** The rights of {@link #OTHERS} and of each identity that has its own, in the order of their names. */
    public Map<String, Set<Right>> rights() {
        return call(RightsTable.listCommand());
    }

    /**
     * Sets the most bytes that the rows may take; a write that would exceed it is refused. At first it is 1 GiB.
     * Whatever the quota, the replicas also refuse what their memory budget has no room for.
     *
     * @throws IllegalArgumentException if it is negative
     */
    public void setQuota(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("A quota cannot be negative.");
        }
        var unused = invoke.apply(StorageQuota.setCommand(bytes));
    }

    /**
     * Says whether any replica keeps its rows in the heap, as is assumed at first. If none does, because each has a
     * PostgreSQL server or H2 in files, committed rows do not count against the memory budget, and only the quota
     * limits them. A replica that does keep them there, as HSQLDB does even with files, can then run out of memory.
     *
     * @throws io.quorate.RefusedException if it is false in the dialect {@code h2}
     */
    public void setRowsInHeap(boolean inHeap) {
        var unused = invoke.apply(StorageQuota.rowsInHeapCommand(inHeap));
    }

    /** The quota, and how much of it is used. */
    public Usage usage() {
        return SqlEncoding.decode(
                invoke.apply(StorageQuota.usageCommand()), "a quota", in -> new Usage(in.getLong(), in.getLong()));
    }

    private Map<String, Set<Right>> call(byte[] command) {
        SortedMap<String, Set<Right>> rights = new TreeMap<>();
        SqlEncoding.decode(invoke.apply(command), "a list of rights", RightsTable::read)
                .all()
                .forEach((identity, bits) -> rights.put(identity, rightsIn(bits)));
        return Collections.unmodifiableSortedMap(rights);
    }

    private static Set<Right> rightsIn(int bits) {
        Set<Right> rights = EnumSet.allOf(Right.class);
        rights.removeIf(right -> (bits & BITS.getOrDefault(right, 0)) == 0);
        return Collections.unmodifiableSet(rights);
    }
}
