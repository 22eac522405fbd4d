package io.quorate.tuples.service;

import io.quorate.LocalFailureException;
import io.quorate.QuorateException;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.tuples.wire.Answer;
import io.quorate.tuples.wire.Limits;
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
final class Serving {
    /**
     * The tuples that are available to one group of waiters, oldest first. Some may have been taken since they were
     * added.
     */
    private static final class Supply {
        final WaitingRoom.Line line;
        final Deque<Row> rows = new ArrayDeque<>();
        /** Whether it also holds the matches from before this step, which count when a waiter needs several tuples. */
        boolean whole;

        /** The value of {@code takes} when the taken tuples were last removed from here. */
        long prunedAtTakes;

        Supply(WaitingRoom.Line line) {
            this.line = line;
        }
    }

    /** The first waiter of a queue, with the tuples that might satisfy it. */
    private record Turn(Waiter waiter, Supply supply) {}

    private final Store store;
    private final Extensions extensions;
    private final Step step;
    private final Map<WaitingRoom.Line, Supply> supplies = new HashMap<>();
    /** The waiters to try next, by ticket and so oldest first. */
    private final NavigableMap<Long, Turn> turns = new TreeMap<>();

    private final Map<String, Long> answeredBytes = new HashMap<>();
    private long takes;

    private Serving(Store store, Extensions extensions, Step step) {
        this.store = store;
        this.extensions = extensions;
        this.step = step;
    }

    /** Serves every waiter that these tuples, or any that triggers insert meanwhile, can satisfy. */
    static void offer(List<Row> rows, Store store, Extensions extensions, Step step) {
        if (!rows.isEmpty() && !store.waiters.all().isEmpty()) {
            Serving serving = new Serving(store, extensions, step);
            serving.add(rows.stream().sorted(Row.OLDEST_FIRST).toList());
            serving.run();
        }
    }

    /**
     * Hands tuples to the groups that could use them. They must be sorted oldest first, and be newer than any added
     * before.
     */
    private void add(List<Row> rows) {
        Set<Supply> grown = new HashSet<>();
        for (Row row : rows) {
            for (WaitingRoom.Line line : row.space.waiting.linesFor(row)) {
                Supply supply = supplies.computeIfAbsent(line, Supply::new);
                supply.rows.add(row);
                grown.add(supply);
            }
        }
        for (Supply supply : grown) {
            if (!supply.whole && supply.line.queues.lastKey() > 1) {
                complete(supply);
            }
            supply.line.queues.headMap(supply.rows.size(), true).keySet().forEach(needed -> callNext(supply, needed));
        }
    }

    private static void complete(Supply supply) {
        Waiter sample = supply.line.sample;
        supply.rows.clear();
        supply.rows.addAll(
                sample.space().find(sample.pattern(), supply.line.queues.firstKey(), Long.MAX_VALUE, sample::mayHave));
        supply.whole = !supply.rows.isEmpty();
    }

    private void callNext(Supply supply, int needed) {
        NavigableMap<Long, Waiter> queue = supply.line.queues.get(needed);
        if (queue != null) {
            turns.put(queue.firstKey(), new Turn(queue.firstEntry().getValue(), supply));
        }
    }

    private void run() {
        while (!turns.isEmpty()) {
            Turn turn = turns.pollFirstEntry().getValue();
            int needed = turn.waiter.op().awaited();
            if (has(turn.supply, needed)) {
                store.waiters.remove(turn.waiter, step);
                callNext(turn.supply, needed);
                add(serve(turn.waiter, turn.supply.rows));
            }
        }
    }

    /** Whether enough tuples are left. If it returns true, the first {@code needed} of them are all still available. */
    private boolean has(Supply supply, int needed) {
        Waiter sample = supply.line.sample;
        if (needed > 1 && supply.prunedAtTakes < takes) {
            supply.rows.removeIf(row -> !sample.mayHave(row));
            supply.prunedAtTakes = takes;
        }
        while (!supply.rows.isEmpty() && !sample.mayHave(supply.rows.getFirst())) {
            supply.rows.removeFirst();
        }
        return supply.rows.size() >= needed;
    }

    /**
     * Answers one waiter, and returns the tuples that triggers inserted as a result. If the reply cannot be delivered,
     * the take is undone, so that the tuple is not lost.
     */
    private List<Row> serve(Waiter waiter, Collection<Row> available) {
        // After an outage agreed time jumps ahead, and a loan's timer may fire before that of a waiter whose timeout
        // has also passed. That waiter must not get the tuple.
        if (waiter.dueMillis() < step.time().toEpochMilli()) {
            step.reply(waiter.ticket(), Answer.NO.toBytes());
            return List.of();
        }
        try (Edit edit = new Edit(store, step.time())) {
            if (!step.reply(waiter.ticket(), answer(waiter, available, edit)) || edit.isEmpty()) {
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

    private byte[] answer(Waiter waiter, Collection<Row> available, Edit edit) {
        String identity = waiter.caller().identity();
        Limits.require(
                answeredBytes.getOrDefault(identity, 0L) < Limits.SERVED_BYTES,
                "bytes of answers to one identity's waiters in one step",
                Limits.SERVED_BYTES);
        Evaluation evaluation = new Evaluation(store, extensions, waiter.space(), waiter.caller(), edit);
        evaluation.admit(waiter.op());
        Answer.Found found = evaluation.grant(waiter.op(), available);
        answeredBytes.merge(identity, found.bytes(), Long::sum);
        return new Answer(true, List.of(found)).toBytes();
    }
}
