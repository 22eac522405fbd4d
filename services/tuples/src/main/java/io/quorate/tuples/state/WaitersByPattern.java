package io.quorate.tuples.state;

import static java.util.Objects.requireNonNull;

import io.quorate.tuples.wire.TupleFields;
import io.quorate.tuples.wire.TupleLimits;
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
public final class WaitersByPattern {
    /**
     * Waiters to whom exactly the same tuples are available: they have the same pattern and identity, and either all
     * read or all take.
     */
    public static final class Group {
        /** The group's first waiter, which stands for all of them in tests of a tuple. It may itself have left. */
        public final TupleWaiter sample;
        /** The waiters, by the number of tuples that they need and then by ticket. */
        public final NavigableMap<Integer, NavigableMap<Long, TupleWaiter>> queues = new TreeMap<>();

        private Group(TupleWaiter sample) {
            this.sample = sample;
        }

        private boolean suits(TupleWaiter waiter) {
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

    private final FieldHasher hasher;
    /**
     * The groups, by their pattern's length, mask and hash. The inner maps are trees, because a hash table would keep
     * its memory after the waiters had gone.
     */
    private final Map<Integer, Map<Integer, Map<Long, List<Group>>>> groups = new HashMap<>();

    private final Map<String, Share> shares = new HashMap<>();
    private int size;

    WaitersByPattern(FieldHasher hasher) {
        this.hasher = hasher;
    }

    public int size() {
        return size;
    }

    void requireRoom(String identity, byte[] pattern) {
        int length = TupleFields.count(pattern);
        Share share = shares.getOrDefault(identity, new Share());
        TupleLimits.require(
                share.size < TupleLimits.OWN_WAITERS, "waiters of one identity in a space", TupleLimits.OWN_WAITERS);
        requireMask(
                share.masks.getOrDefault(length, Map.of()).keySet(), pattern, "one identity's", TupleLimits.OWN_MASKS);
        requireMask(groups.getOrDefault(length, Map.of()).keySet(), pattern, "all", TupleLimits.WAITING_MASKS);
    }

    private static void requireMask(Set<Integer> masks, byte[] pattern, String whose, int most) {
        if (masks.size() >= most) {
            TupleLimits.require(
                    masks.contains(TupleFields.mask(pattern)),
                    "arrangements of wildcards among " + whose + " waiting patterns of one length in a space",
                    most);
        }
    }

    void add(TupleWaiter waiter) {
        long[] fields = hasher.of(waiter.pattern());
        int mask = TupleFields.mask(waiter.pattern());
        List<Group> alike = groups.computeIfAbsent(fields.length, length -> new TreeMap<>())
                .computeIfAbsent(mask, same -> new TreeMap<>())
                .computeIfAbsent(hasher.key(fields, mask), key -> new ArrayList<>(1));
        if (alike.stream().noneMatch(group -> group.suits(waiter))) {
            alike.add(new Group(waiter));
        }
        groupOf(waiter, alike)
                .queues
                .computeIfAbsent(waiter.op().awaited(), rows -> new TreeMap<>())
                .put(waiter.ticket(), waiter);
        account(waiter, 1);
    }

    void remove(TupleWaiter waiter) {
        long[] fields = hasher.of(waiter.pattern());
        int mask = TupleFields.mask(waiter.pattern());
        Map<Integer, Map<Long, List<Group>>> byMask = requireNonNull(groups.get(fields.length));
        Map<Long, List<Group>> byKey = requireNonNull(byMask.get(mask));
        byKey.computeIfPresent(hasher.key(fields, mask), (key, alike) -> {
            groupOf(waiter, alike).queues.computeIfPresent(waiter.op().awaited(), (rows, queue) -> {
                queue.remove(waiter.ticket());
                return queue.isEmpty() ? null : queue;
            });
            alike.removeIf(group -> group.queues.isEmpty());
            return alike.isEmpty() ? null : alike;
        });
        if (byKey.isEmpty()) {
            byMask.remove(mask);
        }
        if (byMask.isEmpty()) {
            groups.remove(fields.length);
        }
        account(waiter, -1);
    }

    private static Group groupOf(TupleWaiter waiter, List<Group> alike) {
        return alike.stream().filter(group -> group.suits(waiter)).findAny().orElseThrow();
    }

    private void account(TupleWaiter waiter, int sign) {
        Share share = shares.computeIfAbsent(waiter.caller().identity(), first -> new Share());
        share.masks
                .computeIfAbsent(TupleFields.count(waiter.pattern()), length -> new HashMap<>())
                .merge(TupleFields.mask(waiter.pattern()), sign, (had, more) -> had + more == 0 ? null : had + more);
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
    public List<Group> groupsFor(StoredTuple row) {
        if (size == 0) {
            return List.of();
        }
        long[] fields = hasher.of(row.fields);
        List<Group> found = new ArrayList<>();
        groups.getOrDefault(fields.length, Map.of()).forEach((mask, byKey) -> {
            for (Group group : byKey.getOrDefault(hasher.key(fields, mask), List.of())) {
                if (group.sample.mayHave(row) && TupleFields.matches(group.sample.pattern(), row.fields)) {
                    found.add(group);
                }
            }
        });
        return found;
    }
}
