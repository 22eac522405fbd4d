package io.quorate.kv.state;

import io.quorate.Command;
import io.quorate.HeapCost;
import io.quorate.Step;
import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.KvRowFormat;
import io.quorate.kv.wire.PrefixGrants;
import io.quorate.kv.wire.ScanPage;
import io.quorate.kv.wire.WatchPosition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Answers watch requests, and parks those for which there is no change yet. A parked watch is answered once, by a write
 * or by its timer, and its client then asks again from the position in the reply. The timer's number is the negative of
 * the watch's ticket.
 *
 * <p>Parked watches are indexed by key or by prefix, so a write looks only at those that it might concern.
 */
final class ParkedWatches {
    private static final int MOST = 20_000;
    private static final int MOST_OF_ONE = 10_000;

    /** A watch counts as one more against the limits for each so many bytes in the bounds of its range. */
    private static final int BOUND_BYTES = 1024;

    /**
     * One write may wake every watch, so the reply that wakes one is kept small. Its client asks again for the rest.
     */
    private static final int WAKING_BYTES = 4096;

    private static final int WAKING_CHANGES = 64;

    /**
     * The heap for a watch without its range's bounds: its objects, its map entries, its timer and its parked command.
     */
    private static final int HEAP_BYTES = 1024;

    record Watcher(long ticket, String identity, KvRequest.Watch request) {
        private int weight() {
            return 1 + (request.span().from().length + request.span().to().length) / BOUND_BYTES;
        }
    }

    private final RevisionedTable table;
    private final KvMemoryBudget memory;
    private final NavigableMap<Long, Watcher> parked = new TreeMap<>();
    private final NavigableMap<byte[], NavigableMap<Long, Watcher>> byPrefix = new TreeMap<>(Arrays::compareUnsigned);
    private final NavigableMap<byte[], NavigableMap<Long, Watcher>> byKey = new TreeMap<>(Arrays::compareUnsigned);
    private final PerIdentityLimit limit = new PerIdentityLimit("waiting watches", MOST, MOST_OF_ONE);

    ParkedWatches(RevisionedTable table, KvMemoryBudget memory) {
        this.table = table;
        this.memory = memory;
    }

    /** The lower bound is counted twice, because the index may hold a copy of it as a prefix. */
    private static long heapBytes(KeySpan span) {
        return HEAP_BYTES + 2 * HeapCost.ofArray(span.from().length) + HeapCost.ofArray(span.to().length);
    }

    Collection<Watcher> all() {
        return parked.values();
    }

    long lastTicket() {
        return parked.isEmpty() ? -1 : parked.lastKey();
    }

    byte[] watch(Command command, KvRequest.Watch request) {
        ChangeHistory history = table.history();
        WatchPosition from = request.from();
        history.requireKept(from.revision() - 1);
        if (from.offset() > 0) {
            history.requireKept(from.revision());
        }
        int place = Math.min(history.placeOf(from.revision()) + from.offset(), history.size());
        PagedReads.PageBuilder page = new PagedReads.PageBuilder(request.maxBytes(), true);
        int end = collect(request.span(), place, KvLimits.ENTRIES, page);
        if (!page.rows.isEmpty() || end < history.size()) {
            return reply(request, end, page.rows);
        }
        limit.requireRoom(command.caller());
        memory.requireRoomToHold(command.caller(), heapBytes(request.span()), table.dataBytes());
        long ticket = command.park();
        command.setTimer(-ticket, command.time().plusMillis(KvLimits.WATCH_MILLIS));
        add(new Watcher(ticket, command.caller(), request));
        return RevisionedTable.NOTHING;
    }

    void add(Watcher watcher) {
        limit.add(watcher.identity(), watcher.weight());
        memory.hold(watcher.identity(), heapBytes(watcher.request().span()));
        parked.put(watcher.ticket(), watcher);
        groupsOf(watcher)
                .computeIfAbsent(watcher.request().span().sharedPrefix(), prefix -> new TreeMap<>())
                .put(watcher.ticket(), watcher);
    }

    /**
     * Answers the parked watches that the newest changes may concern. The argument {@code changes} says how many
     * entries at the end of the history are new.
     */
    void wake(int changes, Step step) {
        ChangeHistory history = table.history();
        for (int place = history.size() - changes; place < history.size() && !parked.isEmpty(); place++) {
            // A watch that shares the key's prefix is answered even if its range misses the key. It is then no longer
            // parked, so a large transaction looks at no watch twice.
            for (Watcher watcher : near(KvRowFormat.key(history.get(place).after()))) {
                KvRequest.Watch request = watcher.request();
                PagedReads.PageBuilder page =
                        new PagedReads.PageBuilder(Math.min(request.maxBytes(), WAKING_BYTES), false);
                boolean begun = table.revision() >= request.from().revision();
                int end = begun ? collect(request.span(), place, WAKING_CHANGES, page) : history.size();
                answer(watcher, reply(request, end, page.rows), step);
            }
        }
    }

    /**
     * Answers a watch with no changes and the newest position, so that an idle watch does not fall behind the kept
     * history.
     */
    void release(long ticket, Step step) {
        Watcher watcher = parked.get(ticket);
        if (watcher != null) {
            answer(watcher, reply(watcher.request(), table.history().size(), List.of()), step);
        }
    }

    /**
     * Answers the watches of an identity whose grants have changed. Their clients ask again, and are checked against
     * the new grants.
     */
    void releaseAllOf(String identity, Step step) {
        for (Watcher watcher : List.copyOf(all())) {
            if (identity.equals(PrefixGrants.OTHERS) || identity.equals(watcher.identity())) {
                release(watcher.ticket(), step);
            }
        }
    }

    void forget(long ticket, Step step) {
        Watcher watcher = parked.remove(ticket);
        if (watcher != null) {
            step.cancelTimer(-ticket);
            limit.add(watcher.identity(), -watcher.weight());
            memory.hold(watcher.identity(), -heapBytes(watcher.request().span()));
            groupsOf(watcher).computeIfPresent(watcher.request().span().sharedPrefix(), (prefix, group) -> {
                group.remove(ticket);
                return group.isEmpty() ? null : group;
            });
        }
    }

    private NavigableMap<byte[], NavigableMap<Long, Watcher>> groupsOf(Watcher watcher) {
        return watcher.request().span().isOneKey() ? byKey : byPrefix;
    }

    private void answer(Watcher watcher, byte[] reply, Step step) {
        forget(watcher.ticket(), step);
        // A watcher that does not get this asks again from its old position.
        step.reply(watcher.ticket(), reply);
    }

    /**
     * Returns the watches of exactly this key, and those whose range's shared prefix is a prefix of the key. Each turn
     * of the loop finds such a prefix or shortens the one searched for, so unrelated watches cost nothing.
     */
    private List<Watcher> near(byte[] key) {
        List<Watcher> found = new ArrayList<>(
                byKey.getOrDefault(key, Collections.emptyNavigableMap()).values());
        var group = byPrefix.floorEntry(key);
        while (group != null) {
            byte[] prefix = group.getKey();
            if (KeySpan.startsWith(key, prefix)) {
                found.addAll(group.getValue().values());
                group = byPrefix.lowerEntry(prefix);
            } else {
                group = byPrefix.floorEntry(Arrays.copyOf(key, Arrays.mismatch(key, prefix)));
            }
        }
        return found;
    }

    /**
     * Adds the changes within a range to the page, and returns the index in the history of the first change that it has
     * not dealt with.
     */
    private int collect(KeySpan span, int from, int mostChanges, PagedReads.PageBuilder page) {
        ChangeHistory history = table.history();
        int place = from;
        for (; place < history.size() && place - from < mostChanges; place++) {
            byte[] row = history.get(place).after();
            if (span.holdsRow(row) && !page.add(row)) {
                break;
            }
        }
        return place;
    }

    private byte[] reply(KvRequest.Watch request, int place, List<byte[]> rows) {
        ChangeHistory history = table.history();
        long revision = place == history.size()
                ? table.revision() + 1
                : history.get(place).revision();
        WatchPosition next = revision < request.from().revision()
                ? request.from()
                : new WatchPosition(revision, place - history.placeOf(revision));
        return ScanPage.writeRows(rows, next.write(KvEncoding.newWriter().putByte(KvRequest.DONE)))
                .toBytes();
    }
}
