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
 * Every state that any copy of the simulated service has been in, as a tree whose edges are commands and notices. A
 * state is a hash of the steps that led to it, so the checkers can turn a state in a result or a checkpoint back into
 * its history. Work that a replica executes early and then undoes leaves a dead branch, which is a fault only if a
 * client or a checkpoint shows it.
 *
 * <p>It also records which parked calls were answered, and which were not.
 */
public final class StateTree {
    /** The state before any command. */
    public static final long EMPTY = 0;

    /** The notice that the service records when the library has mishandled a timer or a parked command. */
    public static final String BROKEN_PROMISE = "a broken promise";

    /**
     * One command, with all that the service was told about it. A notice is a step whose call is 0, and whose caller
     * describes the notice.
     */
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

    /** How many calls have been parked so far. */
    public int parkedCalls() {
        return parked.size();
    }

    /** Whether some copy has parked the call. */
    public boolean wasParked(long call) {
        return parked.contains(call);
    }

    /** Records that the step which led to this state answered a parked call. */
    public void onAnswered(long call, long state) {
        answers.add(new Answer(call, state));
    }

    /** Records that a parked call was abandoned, or that its answer will not be delivered. */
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

    /** Returns the state after a step, and adds it to the tree if the state before is known. */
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

    /** Returns the steps that lead to a state, in order. Each is keyed by the state that it produces. */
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
