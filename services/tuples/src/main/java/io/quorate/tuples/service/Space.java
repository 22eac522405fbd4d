package io.quorate.tuples.service;

import static java.util.Objects.requireNonNull;

import io.quorate.tuples.SpaceRules;
import io.quorate.tuples.wire.Fields;
import io.quorate.tuples.wire.Limits;
import io.quorate.tuples.wire.Rules;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One named space as a replica keeps it: its rules, its tuples by their number of fields, and its waiters. */
final class Space {
    final String name;
    final WaitingRoom waiting;

    /**
     * How many tuples have each number of fields. Unlike the tables, this leaves out those that the current step has
     * removed.
     */
    final int[] tuplesByLength = new int[Limits.FIELDS + 1];

    Rules rules = Rules.OPEN;
    long tuples;
    long bytes;
    int loans;

    /**
     * Null until the space first has the trigger {@code rename}, and kept from then on. Otherwise a client could force
     * a rebuild with each small command, by turning the trigger off and on.
     */
    @Nullable
    PathIndex paths;

    private final Hashes hashes;
    private final NavigableMap<Integer, Shape> shapes = new TreeMap<>();

    Space(String name, Hashes hashes) {
        this.name = name;
        this.hashes = hashes;
        waiting = new WaitingRoom(hashes);
    }

    void setRules(Rules changed) {
        rules = changed;
        if (paths == null && changed.triggers().contains(SpaceRules.RENAME)) {
            paths = new PathIndex();
            all().forEach(paths::add);
        }
    }

    /** Adds a tuple to the indexes. {@link Store#enter} does the accounting. */
    void link(Row row) {
        shapes.computeIfAbsent(Fields.count(row.fields), length -> new Shape(length, hashes))
                .add(row);
        if (paths != null) {
            paths.add(row);
        }
    }

    void unlink(Row row) {
        int length = Fields.count(row.fields);
        Shape shape = requireNonNull(shapes.get(length));
        shape.remove(row);
        if (shape.isEmpty()) {
            shapes.remove(length);
        }
        if (paths != null) {
            paths.remove(row);
        }
    }

    /** Returns every tuple, by number of fields and then oldest first. */
    List<Row> all() {
        List<Row> all = new ArrayList<>();
        shapes.values().forEach(shape -> all.addAll(shape.all()));
        return all;
    }

    /** As {@link Shape#search}. */
    void search(byte[] pattern, long after, long least, Predicate<Row> visitor) {
        Shape shape = shapes.get(Fields.count(pattern));
        if (shape != null) {
            shape.search(pattern, after, least, visitor);
        }
    }

    /** Returns up to {@code most} of the oldest eligible matches, or none if there are fewer than {@code least}. */
    List<Row> find(byte[] pattern, long least, long most, Predicate<Row> eligible) {
        List<Row> found = new ArrayList<>(1);
        if (most > 0) {
            search(pattern, 0, least, row -> !eligible.test(row) || (found.add(row) && found.size() < most));
        }
        return found.size() < least ? List.of() : found;
    }

    long count(byte[] pattern, Predicate<Row> eligible) {
        long[] count = {0};
        search(pattern, 0, 1, row -> {
            count[0] += eligible.test(row) ? 1 : 0;
            return true;
        });
        return count[0];
    }
}
