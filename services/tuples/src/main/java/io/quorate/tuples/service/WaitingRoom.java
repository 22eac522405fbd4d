package io.quorate.tuples.service;

import static java.util.Objects.requireNonNull;

import io.quorate.tuples.wire.Fields;
import io.quorate.tuples.wire.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** A space's waiters, arranged so that a new row finds those whose patterns it matches without looking at the rest. */
final class WaitingRoom {
    /** Waiters with one pattern, or with patterns whose hashes collide, by ticket. */
    static final class Line {
        final NavigableMap<Long, Waiter> waiters = new TreeMap<>();
    }

    private final Hashes hashes;

    /** By the pattern's length, its mask and its key. */
    private final Map<Integer, Map<Integer, Map<Long, Line>>> lines = new HashMap<>();

    private int size;

    WaitingRoom(Hashes hashes) {
        this.hashes = hashes;
    }

    int size() {
        return size;
    }

    void requireRoom(byte[] pattern) {
        Limits.require(size < Limits.SPACE_WAITERS, "waiters in a space", Limits.SPACE_WAITERS);
        Set<Integer> masks = lines.getOrDefault(Fields.count(pattern), Map.of()).keySet();
        Limits.require(
                masks.size() < Limits.WAITING_MASKS || masks.contains(Fields.mask(pattern)),
                "arrangements of wildcards among a space's waiting patterns of one length",
                Limits.WAITING_MASKS);
    }

    void add(Waiter waiter) {
        long[] fields = hashes.of(waiter.pattern());
        int mask = Fields.mask(waiter.pattern());
        lines.computeIfAbsent(fields.length, length -> new HashMap<>())
                .computeIfAbsent(mask, same -> new HashMap<>())
                .computeIfAbsent(hashes.key(fields, mask), key -> new Line())
                .waiters
                .put(waiter.ticket(), waiter);
        size++;
    }

    void remove(Waiter waiter) {
        long[] fields = hashes.of(waiter.pattern());
        int mask = Fields.mask(waiter.pattern());
        Map<Integer, Map<Long, Line>> byMask = requireNonNull(lines.get(fields.length));
        Map<Long, Line> byKey = requireNonNull(byMask.get(mask));
        byKey.computeIfPresent(hashes.key(fields, mask), (key, line) -> {
            line.waiters.remove(waiter.ticket());
            return line.waiters.isEmpty() ? null : line;
        });
        if (byKey.isEmpty()) {
            byMask.remove(mask);
        }
        size--;
    }

    /** The lines that the row may serve, in no fixed order. */
    List<Line> linesFor(Row row) {
        if (size == 0) {
            return List.of();
        }
        long[] fields = hashes.of(row.fields);
        List<Line> found = new ArrayList<>();
        lines.getOrDefault(fields.length, Map.of()).forEach((mask, byKey) -> {
            Line line = byKey.get(hashes.key(fields, mask));
            if (line != null) {
                found.add(line);
            }
        });
        return found;
    }
}
