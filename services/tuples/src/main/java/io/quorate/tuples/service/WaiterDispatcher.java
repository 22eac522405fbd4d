package io.quorate.tuples.service;

import io.quorate.LocalFailureException;
import io.quorate.QuorateException;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.tuples.state.StoredTuple;
import io.quorate.tuples.state.TupleStore;
import io.quorate.tuples.state.TupleWaiter;
import io.quorate.tuples.state.UndoableEdit;
import io.quorate.tuples.state.WaitersByPattern;
import io.quorate.tuples.wire.TupleLimits;
import io.quorate.tuples.wire.TupleReply;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * Gives newly available tuples to the waiters that they satisfy, always serving the oldest waiter first. An instance
 * lives for one step.
 *
 * <p>Two facts keep this cheap. No waiter could be satisfied before these tuples arrived, so one that needs a single
 * tuple can be given a new one without a search. And the waiters in one queue all need the same, so if the first cannot
 * be satisfied, none behind it can.
 *
 * <p>Each waiter is served in an edit of its own. If its policy or a trigger fails, only that waiter gets the error.
 */
final class WaiterDispatcher {
    /**
     * The tuples that are available to one group of waiters, oldest first. Some may have been taken since they were
     * added.
     */
    private static final class AvailableRows {
        final WaitersByPattern.Group group;
        final Deque<StoredTuple> rows = new ArrayDeque<>();
        /** Whether it also holds the matches from before this step, which count when a waiter needs several tuples. */
        boolean whole;

        /** The value of {@code takes} when the taken tuples were last removed from here. */
        long prunedAtTakes;

        AvailableRows(WaitersByPattern.Group group) {
            this.group = group;
        }
    }

    /** The first waiter of a queue, with the tuples that might satisfy it. */
    private record Candidate(TupleWaiter waiter, AvailableRows available) {}

    private final TupleStore store;
    private final PoliciesAndTriggers extensions;
    private final Step step;
    private final Map<WaitersByPattern.Group, AvailableRows> availableByGroup = new HashMap<>();
    /** The waiters to try next, by ticket and so oldest first. */
    private final NavigableMap<Long, Candidate> candidates = new TreeMap<>();

    private final Map<String, Long> answeredBytes = new HashMap<>();
    private long takes;

    private WaiterDispatcher(TupleStore store, PoliciesAndTriggers extensions, Step step) {
        this.store = store;
        this.extensions = extensions;
        this.step = step;
    }

    /** Serves every waiter that these tuples, or any that triggers insert meanwhile, can satisfy. */
    static void offer(List<StoredTuple> rows, TupleStore store, PoliciesAndTriggers extensions, Step step) {
        if (!rows.isEmpty() && !store.waiters.all().isEmpty()) {
            WaiterDispatcher dispatcher = new WaiterDispatcher(store, extensions, step);
            dispatcher.add(rows.stream().sorted(StoredTuple.OLDEST_FIRST).toList());
            dispatcher.run();
        }
    }

    /**
     * Hands tuples to the groups that could use them. They must be sorted oldest first, and be newer than any added
     * before.
     */
    private void add(List<StoredTuple> rows) {
        Set<AvailableRows> grown = new HashSet<>();
        for (StoredTuple row : rows) {
            for (WaitersByPattern.Group group : row.space.waiting.groupsFor(row)) {
                AvailableRows available = availableByGroup.computeIfAbsent(group, AvailableRows::new);
                available.rows.add(row);
                grown.add(available);
            }
        }
        for (AvailableRows available : grown) {
            if (!available.whole && available.group.queues.lastKey() > 1) {
                complete(available);
            }
            available
                    .group
                    .queues
                    .headMap(available.rows.size(), true)
                    .keySet()
                    .forEach(needed -> callNext(available, needed));
        }
    }

    private static void complete(AvailableRows available) {
        TupleWaiter sample = available.group.sample;
        available.rows.clear();
        available.rows.addAll(sample.space()
                .find(sample.pattern(), available.group.queues.firstKey(), Long.MAX_VALUE, sample::mayHave));
        available.whole = !available.rows.isEmpty();
    }

    private void callNext(AvailableRows available, int needed) {
        NavigableMap<Long, TupleWaiter> queue = available.group.queues.get(needed);
        if (queue != null) {
            candidates.put(queue.firstKey(), new Candidate(queue.firstEntry().getValue(), available));
        }
    }

    private void run() {
        while (!candidates.isEmpty()) {
            Candidate candidate = candidates.pollFirstEntry().getValue();
            int needed = candidate.waiter.op().awaited();
            if (has(candidate.available, needed)) {
                store.waiters.remove(candidate.waiter, step);
                callNext(candidate.available, needed);
                add(serve(candidate.waiter, candidate.available.rows));
            }
        }
    }

    /** Whether enough tuples are left. If it returns true, the first {@code needed} of them are all still available. */
    private boolean has(AvailableRows available, int needed) {
        TupleWaiter sample = available.group.sample;
        if (needed > 1 && available.prunedAtTakes < takes) {
            available.rows.removeIf(row -> !sample.mayHave(row));
            available.prunedAtTakes = takes;
        }
        while (!available.rows.isEmpty() && !sample.mayHave(available.rows.getFirst())) {
            available.rows.removeFirst();
        }
        return available.rows.size() >= needed;
    }

    /**
     * Answers one waiter, and returns the tuples that triggers inserted as a result. If the reply cannot be delivered,
     * the take is undone, so that the tuple is not lost.
     */
    private List<StoredTuple> serve(TupleWaiter waiter, Collection<StoredTuple> rows) {
        // After an outage agreed time jumps ahead, and a loan's timer may fire before that of a waiter whose timeout
        // has also passed. That waiter must not get the tuple.
        if (waiter.dueMillis() < step.time().toEpochMilli()) {
            step.reply(waiter.ticket(), TupleReply.NO.toBytes());
            return List.of();
        }
        try (UndoableEdit edit = new UndoableEdit(store, step.time())) {
            if (!step.reply(waiter.ticket(), answer(waiter, rows, edit)) || edit.isEmpty()) {
                return List.of();
            }
            takes++;
            return edit.commit();
        } catch (LocalFailureException e) {
            throw e;
        } catch (RuntimeException e) {
            step.fail(
                    waiter.ticket(),
                    e instanceof QuorateException meant
                            ? meant
                            : new ServiceException(
                                    "A trigger threw " + e.getClass().getName()));
            return List.of();
        }
    }

    private byte[] answer(TupleWaiter waiter, Collection<StoredTuple> rows, UndoableEdit edit) {
        String identity = waiter.caller().identity();
        TupleLimits.require(
                answeredBytes.getOrDefault(identity, 0L) < TupleLimits.SERVED_BYTES,
                "bytes of answers to one identity's waiters in one step",
                TupleLimits.SERVED_BYTES);
        TupleOperationRunner runner =
                new TupleOperationRunner(store, extensions, waiter.space(), waiter.caller(), edit);
        runner.admit(waiter.op());
        TupleReply.OperationResult found = runner.grant(waiter.op(), rows);
        answeredBytes.merge(identity, found.bytes(), Long::sum);
        return new TupleReply(true, List.of(found)).toBytes();
    }
}
