package io.quorate.tuples.service;

import static java.util.Objects.requireNonNull;

import io.quorate.tuples.wire.Fields;
import io.quorate.tuples.wire.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * Indexes one space's waiters by pattern, so that a new tuple finds the waiters that it matches without looking at the
 * others.
 *
 * <p>Patterns are grouped by their mask, which says which fields are not wildcards. For each mask in use, a new tuple's
 * fields are hashed and looked up once. The number of masks is limited, which bounds the cost of an insert.
 */
final class WaitingRoom {
    /**
     * Waiters to whom exactly the same tuples are available: they have the same pattern and identity, and either all
     * read or all take.
     */
    static final class Line {
        /** The group's first waiter, which stands for all of them in tests of a tuple. It may itself have left. */
        final Waiter sample;
        /** The waiters, by the number of tuples that they need and then by ticket. */
        final NavigableMap<Integer, NavigableMap<Long, Waiter>> queues = new TreeMap<>();

        private Line(Waiter sample) {
            this.sample = sample;
        }

        private boolean suits(Waiter waiter) {
            return waiter.caller().identity().equals(sample.caller().identity())
                    && waiter.op().kind().onlyReads() == sample.op().kind().onlyReads()
                    && Arrays.equals(waiter.pattern(), sample.pattern());
        }
    }

    /**
     * Counts one identity's waiters. Each identity has limits of its own, so that it cannot keep the others from
     * waiting.
     */
    private static final class Share {
        /** How many waiters have each mask, by the pattern's length. */
        final Map<Integer, Map<Integer, Integer>> masks = new HashMap<>();

        int size;
    }

    private final Hashes hashes;
    /**
     * The groups, by their pattern's length, mask and hash. The inner maps are trees, because a hash table would keep
     * its memory after the waiters had gone.
     */
    private final Map<Integer, Map<Integer, Map<Long, List<Line>>>> lines = new HashMap<>();

    private final Map<String, Share> shares = new HashMap<>();
    private int size;

    WaitingRoom(Hashes hashes) {
        this.hashes = hashes;
    }

    int size() {
        return size;
    }

    void requireRoom(String identity, byte[] pattern) {
        int length = Fields.count(pattern);
        Share share = shares.getOrDefault(identity, new Share());
        Limits.require(share.size < Limits.OWN_WAITERS, "waiters of one identity in a space", Limits.OWN_WAITERS);
        requireMask(share.masks.getOrDefault(length, Map.of()).keySet(), pattern, "one identity's", Limits.OWN_MASKS);
        requireMask(lines.getOrDefault(length, Map.of()).keySet(), pattern, "all", Limits.WAITING_MASKS);
    }

    private static void requireMask(Set<Integer> masks, byte[] pattern, String whose, int most) {
        if (masks.size() >= most) {
            Limits.require(
                    masks.contains(Fields.mask(pattern)),
                    "arrangements of wildcards among " + whose + " waiting patterns of one length in a space",
                    most);
        }
    }

    void add(Waiter waiter) {
        long[] fields = hashes.of(waiter.pattern());
        int mask = Fields.mask(waiter.pattern());
        List<Line> alike = lines.computeIfAbsent(fields.length, length -> new TreeMap<>())
                .computeIfAbsent(mask, same -> new TreeMap<>())
                .computeIfAbsent(hashes.key(fields, mask), key -> new ArrayList<>(1));
        if (alike.stream().noneMatch(line -> line.suits(waiter))) {
            alike.add(new Line(waiter));
        }
        lineOf(waiter, alike)
                .queues
                .computeIfAbsent(waiter.op().awaited(), rows -> new TreeMap<>())
                .put(waiter.ticket(), waiter);
        account(waiter, 1);
    }

    void remove(Waiter waiter) {
        long[] fields = hashes.of(waiter.pattern());
        int mask = Fields.mask(waiter.pattern());
        Map<Integer, Map<Long, List<Line>>> byMask = requireNonNull(lines.get(fields.length));
        Map<Long, List<Line>> byKey = requireNonNull(byMask.get(mask));
        byKey.computeIfPresent(hashes.key(fields, mask), (key, alike) -> {
            lineOf(waiter, alike).queues.computeIfPresent(waiter.op().awaited(), (rows, queue) -> {
                queue.remove(waiter.ticket());
                return queue.isEmpty() ? null : queue;
            });
            alike.removeIf(line -> line.queues.isEmpty());
            return alike.isEmpty() ? null : alike;
        });
        if (byKey.isEmpty()) {
            byMask.remove(mask);
        }
        if (byMask.isEmpty()) {
            lines.remove(fields.length);
        }
        account(waiter, -1);
    }

    private static Line lineOf(Waiter waiter, List<Line> alike) {
        return alike.stream().filter(line -> line.suits(waiter)).findAny().orElseThrow();
    }

    private void account(Waiter waiter, int sign) {
        Share share = shares.computeIfAbsent(waiter.caller().identity(), first -> new Share());
        share.masks
                .computeIfAbsent(Fields.count(waiter.pattern()), length -> new HashMap<>())
                .merge(Fields.mask(waiter.pattern()), sign, (had, more) -> had + more == 0 ? null : had + more);
        share.masks.values().removeIf(Map::isEmpty);
        share.size += sign;
        size += sign;
        if (share.size == 0) {
            shares.remove(waiter.caller().identity());
        }
    }

    /**
     * Returns the groups whose pattern matches the tuple and who may have it. Their order differs between replicas, so
     * no result may depend on it.
     */
    List<Line> linesFor(Row row) {
        if (size == 0) {
            return List.of();
        }
        long[] fields = hashes.of(row.fields);
        List<Line> found = new ArrayList<>();
        lines.getOrDefault(fields.length, Map.of()).forEach((mask, byKey) -> {
            for (Line line : byKey.getOrDefault(hashes.key(fields, mask), List.of())) {
                if (line.sample.mayHave(row) && Fields.matches(line.sample.pattern(), row.fields)) {
                    found.add(line);
                }
            }
        });
        return found;
    }
}
