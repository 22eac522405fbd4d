package io.quorate.testkit.simulation.check;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Every state that any copy of the service has been in, as a tree whose edges are commands. A state is a hash of the
 * commands that led to it. Work that a replica undoes leaves a dead branch, which is no fault unless someone sees it.
 */
public final class Histories {
    /** The state before any command. */
    public static final long EMPTY = 0;

    /** The notice that a service makes up when a timer or a parked command was not treated as it should be. */
    public static final String BROKEN_PROMISE = "a broken promise";

    /** One command, as a service was given it; or a notice, whose call is 0 and whose caller says what it is. */
    public record Step(long call, String caller, long payloadChecksum, long position, long timeMillis, long random) {
        public static Step notice(String what, io.quorate.Step step) {
            return new Step(
                    0,
                    what,
                    0,
                    step.position(),
                    step.time().toEpochMilli(),
                    step.random().nextLong());
        }

        public boolean isNotice() {
            return call == 0;
        }
    }

    private record Answer(long call, long state) {}

    private record Node(
            @Nullable Node parent, long state, @Nullable Step step, int length, int tampered) {}

    private static final int NOBODY = -1;

    private final Map<Long, Node> nodes = new HashMap<>(Map.of(EMPTY, new Node(null, EMPTY, null, 0, NOBODY)));

    private final Set<Long> parked = new HashSet<>();
    private final Set<Answer> answers = new HashSet<>();
    private final Set<Long> leftUnanswered = new HashSet<>();
    private long lastNoticeMillis;

    public void onParked(long call) {
        parked.add(call);
    }

    /** Whether some copy has parked the call. */
    public boolean wasParked(long call) {
        return parked.contains(call);
    }

    /** The step that led to this state answered a parked call. */
    public void onAnswered(long call, long state) {
        answers.add(new Answer(call, state));
    }

    /** The service has heard that a parked call was abandoned, or that its answer will not be delivered. */
    public void onLeftUnanswered(long call) {
        leftUnanswered.add(call);
    }

    public boolean wasLeftUnanswered(long call) {
        return leftUnanswered.contains(call);
    }

    public boolean wasAnswered(long call, long state) {
        return answers.contains(new Answer(call, state));
    }

    /** The agreed time of the latest notice. */
    public long lastNoticeMillis() {
        return lastNoticeMillis;
    }

    /** The state after this step. */
    public long extend(long state, Step step) {
        long next = state;
        for (long field : new long[] {
            step.call, step.caller.hashCode(), step.payloadChecksum, step.position, step.timeMillis, step.random
        }) {
            next = (next + field + 1) * 0x9e3779b97f4a7c15L;
            next ^= next >>> 29;
        }
        lastNoticeMillis = step.isNotice() ? Math.max(lastNoticeMillis, step.timeMillis) : lastNoticeMillis;
        Node parent = nodes.get(state);
        if (parent != null) {
            nodes.putIfAbsent(next, new Node(parent, next, step, parent.length + 1, parent.tampered));
        }
        return next;
    }

    /** Notes a state that was planted in this replica. */
    public void plant(long state, int replica) {
        nodes.put(state, new Node(null, state, null, 0, replica));
    }

    /** Whether the state comes from one that was planted in this replica. */
    public boolean isPlantedIn(long state, int replica) {
        Node node = nodes.get(state);
        return node != null && node.tampered == replica;
    }

    /** How many commands lead to the state from the empty one, or -1 if none do. */
    public int length(long state) {
        Node node = nodes.get(state);
        return node == null || node.tampered != NOBODY ? -1 : node.length;
    }

    /** The commands that lead to a state, in order, each under the state that it leaves. */
    public Map<Long, Step> path(long state) {
        Deque<Node> path = new ArrayDeque<>();
        for (Node node = nodes.get(state); node != null && node.step != null; node = node.parent) {
            path.addFirst(node);
        }
        Map<Long, Step> steps = new LinkedHashMap<>();
        path.forEach(node -> steps.put(node.state, requireNonNull(node.step)));
        return steps;
    }
}
