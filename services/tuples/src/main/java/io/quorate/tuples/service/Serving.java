package io.quorate.tuples.service;

import static java.util.Objects.requireNonNull;

import io.quorate.LocalFailureException;
import io.quorate.QuorateException;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.tuples.wire.Answer;
import io.quorate.tuples.wire.Op;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Serves the waiters that new rows can satisfy, always the one that came first. No waiter could be satisfied before
 * those rows came, so only the lines whose patterns they match are walked, and each only while one of its rows is left.
 */
final class Serving {
    /** A place in a line, and the new rows that led to it. */
    private static final class Walk {
        final WaitingRoom.Line line;
        final Deque<Row> rows = new ArrayDeque<>();

        /** Of the next waiter to try. */
        long ticket;

        Walk(WaitingRoom.Line line) {
            this.line = line;
        }
    }

    private final Store store;
    private final Extensions extensions;
    private final Step step;
    private final Map<WaitingRoom.Line, Walk> walks = new HashMap<>();

    /** A waiter is in one line, so no two walks are at one ticket. */
    private final NavigableMap<Long, Walk> byTicket = new TreeMap<>();

    private Serving(Store store, Extensions extensions, Step step) {
        this.store = store;
        this.extensions = extensions;
        this.step = step;
    }

    static void offer(List<Row> rows, Store store, Extensions extensions, Step step) {
        if (!rows.isEmpty() && !store.waiters.all().isEmpty()) {
            Serving serving = new Serving(store, extensions, step);
            serving.add(rows);
            serving.run();
        }
    }

    private void add(List<Row> rows) {
        for (Row row : rows) {
            for (WaitingRoom.Line line : row.space.waiting.linesFor(row)) {
                Walk walk = walks.computeIfAbsent(line, Walk::new);
                walk.rows.add(row);
                byTicket.remove(walk.ticket, walk);
                moveOn(walk, 0);
            }
        }
    }

    private void moveOn(Walk walk, long after) {
        Long next = walk.line.waiters.higherKey(after);
        if (next != null) {
            walk.ticket = next;
            byTicket.put(next, walk);
        }
    }

    private void run() {
        while (!byTicket.isEmpty()) {
            Walk walk = byTicket.pollFirstEntry().getValue();
            while (!walk.rows.isEmpty() && (walk.rows.getFirst().removed || walk.rows.getFirst().lease != null)) {
                walk.rows.removeFirst();
            }
            if (!walk.rows.isEmpty()) {
                Waiter waiter = requireNonNull(walk.line.waiters.get(walk.ticket));
                Op op = waiter.request().op();
                moveOn(walk, waiter.ticket());
                if (walk.rows.stream()
                        .anyMatch(row -> !row.removed && Evaluation.isEligible(row, op, waiter.caller()))) {
                    add(serve(waiter));
                }
            }
        }
    }

    /** Returns the rows that its triggers inserted. A take whose answer cannot be delivered is undone. */
    private List<Row> serve(Waiter waiter) {
        try (Edit edit = new Edit(store, step.time())) {
            Answer.Found found = new Evaluation(store, extensions, waiter.space(), waiter.caller(), edit)
                    .attempt(waiter.request().op());
            if (!found.succeeded()) {
                return List.of();
            }
            boolean delivered = step.reply(waiter.ticket(), new Answer(true, List.of(found)).toBytes());
            store.waiters.remove(waiter, step);
            return delivered ? edit.commit() : List.of();
        } catch (LocalFailureException e) {
            throw e;
        } catch (RuntimeException e) {
            store.waiters.remove(waiter, step);
            step.fail(
                    waiter.ticket(),
                    e instanceof QuorateException meant
                            ? meant
                            : new ServiceException(
                                    "A trigger threw " + e.getClass().getName()));
            return List.of();
        }
    }
}
