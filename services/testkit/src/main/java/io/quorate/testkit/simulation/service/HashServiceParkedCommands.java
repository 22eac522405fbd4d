package io.quorate.testkit.simulation.service;

import io.quorate.Step;
import io.quorate.testkit.simulation.check.StateTree;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The commands that a {@link HashService} has parked, by ticket. They are part of its snapshot. Their due times let the
 * service check that the library fires each timer on time and delivers each answer that it owes.
 */
final class HashServiceParkedCommands {
    /** The due time of a command that has no timer. */
    static final long NEVER = Long.MAX_VALUE;

    private static final long SHORTEST_SILENCE_MILLIS = 6000;

    private record Waiter(long call, int replyBytes, long dueMillis) {}

    private final StateTree stateTree;
    private final int longestParkedMillis;
    private final NavigableMap<Long, Waiter> byTicket = new TreeMap<>();

    HashServiceParkedCommands(StateTree stateTree, int longestParkedMillis) {
        this.longestParkedMillis = longestParkedMillis;
        this.stateTree = stateTree;
    }

    void add(long ticket, long call, int replyBytes, long dueMillis) {
        byTicket.put(ticket, new Waiter(call, replyBytes, dueMillis));
    }

    boolean abandon(long ticket) {
        Waiter waiter = byTicket.remove(ticket);
        if (waiter != null) {
            stateTree.onLeftUnanswered(waiter.call);
        }
        return waiter != null;
    }

    /** Returns the ticket of the oldest parked command, or 0 if there is none. */
    long oldest() {
        return byTicket.isEmpty() ? 0 : byTicket.firstKey();
    }

    boolean isDue(long ticket, Instant time) {
        Waiter waiter = byTicket.get(ticket);
        return waiter != null && waiter.dueMillis <= time.toEpochMilli();
    }

    boolean isAnyDue(Instant time) {
        return byTicket.keySet().stream().anyMatch(ticket -> isDue(ticket, time));
    }

    /**
     * Answers a command that has a timer. Returns false if it is not parked, or if the library refused the answer
     * before the caller could count as silent.
     */
    boolean answerInTime(long ticket, long state, Step step) {
        Waiter waiter = byTicket.get(ticket);
        // The session was heard from when the command was parked, so it cannot count as silent any sooner than this.
        return waiter != null
                && (answer(ticket, state, step)
                        || step.time().toEpochMilli() - waiter.dueMillis
                                >= SHORTEST_SILENCE_MILLIS - longestParkedMillis);
    }

    /** Answers a parked command with this state, and returns whether its caller will get the answer. */
    boolean answer(long ticket, long state, Step step) {
        Waiter waiter = byTicket.remove(ticket);
        if (waiter == null) {
            return false;
        }
        boolean taken = step.reply(ticket, HashService.result(waiter.call, state, waiter.replyBytes));
        if (taken) {
            stateTree.onAnswered(waiter.call, state);
        } else {
            stateTree.onLeftUnanswered(waiter.call);
        }
        return taken;
    }

    void write(DataOutput out) throws IOException {
        out.writeInt(byTicket.size());
        for (Map.Entry<Long, Waiter> entry : byTicket.entrySet()) {
            out.writeLong(entry.getKey());
            out.writeLong(entry.getValue().call);
            out.writeInt(entry.getValue().replyBytes);
            out.writeLong(entry.getValue().dueMillis);
        }
    }

    void read(DataInput in) throws IOException {
        byTicket.clear();
        for (int left = in.readInt(); left > 0; left--) {
            add(in.readLong(), in.readLong(), Math.floorMod(in.readInt(), CallSpec.MAX_BYTES), in.readLong());
        }
    }
}
