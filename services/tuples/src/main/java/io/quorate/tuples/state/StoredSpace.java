package io.quorate.tuples.state;

import static java.util.Objects.requireNonNull;

import io.quorate.tuples.SpaceRules;
import io.quorate.tuples.wire.SpaceSettings;
import io.quorate.tuples.wire.TupleFields;
import io.quorate.tuples.wire.TupleLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One named space as a replica keeps it: its rules, its tuples by their number of fields, and its waiters. */
public final class StoredSpace {
    public final String name;
    public final WaitersByPattern waiting;

    /**
     * How many tuples have each number of fields. Unlike the tables, this leaves out those that the current step has
     * removed.
     */
    final int[] tuplesByLength = new int[TupleLimits.FIELDS + 1];

    public SpaceSettings rules = SpaceSettings.OPEN;
    public long tuples;
    public long bytes;
    int loans;

    /**
     * Null until the space first has the trigger {@code rename}, and kept from then on. Otherwise a client could force
     * a rebuild with each small command, by turning the trigger off and on.
     */
    public @Nullable PathRenameIndex paths;

    private final FieldHasher hasher;
    private final NavigableMap<Integer, SameLengthTuples> tablesByLength = new TreeMap<>();

    StoredSpace(String name, FieldHasher hasher) {
        this.name = name;
        this.hasher = hasher;
        waiting = new WaitersByPattern(hasher);
    }

    public void setRules(SpaceSettings changed) {
        rules = changed;
        if (paths == null && changed.triggers().contains(SpaceRules.RENAME)) {
            paths = new PathRenameIndex();
            all().forEach(paths::add);
        }
    }

    /** Adds a tuple to the indexes. {@link TupleStore#enter} does the accounting. */
    public void link(StoredTuple row) {
        tablesByLength
                .computeIfAbsent(TupleFields.count(row.fields), length -> new SameLengthTuples(length, hasher))
                .add(row);
        if (paths != null) {
            paths.add(row);
        }
    }

    void unlink(StoredTuple row) {
        int length = TupleFields.count(row.fields);
        SameLengthTuples table = requireNonNull(tablesByLength.get(length));
        table.remove(row);
        if (table.isEmpty()) {
            tablesByLength.remove(length);
        }
        if (paths != null) {
            paths.remove(row);
        }
    }

    /** Returns every tuple, by number of fields and then oldest first. */
    public List<StoredTuple> all() {
        List<StoredTuple> all = new ArrayList<>();
        tablesByLength.values().forEach(table -> all.addAll(table.all()));
        return all;
    }

    /** As {@link SameLengthTuples#search}. */
    public void search(byte[] pattern, long after, long least, Predicate<StoredTuple> visitor) {
        SameLengthTuples table = tablesByLength.get(TupleFields.count(pattern));
        if (table != null) {
            table.search(pattern, after, least, visitor);
        }
    }

    /** Returns up to {@code most} of the oldest eligible matches, or none if there are fewer than {@code least}. */
    public List<StoredTuple> find(byte[] pattern, long least, long most, Predicate<StoredTuple> eligible) {
        List<StoredTuple> found = new ArrayList<>(1);
        if (most > 0) {
            search(pattern, 0, least, row -> !eligible.test(row) || (found.add(row) && found.size() < most));
        }
        return found.size() < least ? List.of() : found;
    }

    public long count(byte[] pattern, Predicate<StoredTuple> eligible) {
        long[] count = {0};
        search(pattern, 0, 1, row -> {
            count[0] += eligible.test(row) ? 1 : 0;
            return true;
        });
        return count[0];
    }
}
