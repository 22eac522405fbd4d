package io.quorate.testkit.simulation.check;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks what clients sent and were told against the history of commands that survives the run. Every executed command
 * must have been sent, must run at most once, and must keep its client's order. No acknowledged command may be lost,
 * and no refused one may run. Every result must be linearizable: it must show at least as many commands as any result
 * that was delivered before the call began.
 */
public final class CallChecker {
    private enum Fate {
        OPEN,
        RAN,
        NEVER_RAN,
        UNKNOWN
    }

    private static final class Entry {
        final int client;
        final String caller;
        final long payloadChecksum;
        final boolean command;
        /** The longest history that any client had been shown when this call began. */
        final int floor;

        Fate fate = Fate.OPEN;

        @Nullable
        Long shown;

        Entry(int client, String caller, long payloadChecksum, boolean command, int floor) {
            this.client = client;
            this.caller = caller;
            this.payloadChecksum = payloadChecksum;
            this.command = command;
            this.floor = floor;
        }
    }

    private final StateTree stateTree;
    private final Consumer<String> violations;
    private final NavigableMap<Long, Entry> calls = new TreeMap<>();
    private int longestShown;

    public CallChecker(StateTree stateTree, Consumer<String> violations) {
        this.stateTree = stateTree;
        this.violations = violations;
    }

    /** Records the start of a call. The calls of one client must have increasing numbers. */
    public void onCall(long call, int client, String caller, long payloadChecksum, boolean command) {
        calls.put(call, new Entry(client, caller, payloadChecksum, command, longestShown));
    }

    /** Records a faulty client's command. It may run once or never, in any order with that client's other commands. */
    public void onFaultyClientCommand(long call, String caller, long payloadChecksum) {
        // The call's number stands in for the client, so no order is required. Real clients have negative addresses.
        onCall(call, Math.toIntExact(call), caller, payloadChecksum, true);
    }

    /** Records that a call's result contains this state: the one that a command left, or that a read saw. */
    public void onResult(long call, long state) {
        Entry entry = finish(call, Fate.RAN);
        entry.shown = state;
        int length = stateTree.length(state);
        if (length < 0) {
            violations.accept("Call " + call + " was shown a state that no commands lead to");
        } else if (length < entry.floor) {
            violations.accept("Call " + call + " is not linearizable: it was shown " + length + " commands, after "
                    + entry.floor + " had been shown");
        }
        longestShown = Math.max(longestShown, length);
    }

    /** Records that a call ran, although its result contains no state. */
    public void onRan(long call) {
        finish(call, Fate.RAN);
    }

    public void onFailure(long call, boolean mayHaveRun) {
        finish(call, mayHaveRun ? Fate.UNKNOWN : Fate.NEVER_RAN);
    }

    /** Checks every call against the history that leads to the replicas' final state. */
    public void verify(long finalState) {
        if (stateTree.length(finalState) < 0) {
            violations.accept("The replicas ended in a state that no commands lead to");
            return;
        }
        Map<Long, StateTree.Step> history = stateTree.path(finalState);
        Map<Long, Long> stateAfter = new HashMap<>();
        Map<Integer, Long> lastOfClient = new HashMap<>();
        StateTree.Step previous = null;
        for (Map.Entry<Long, StateTree.Step> link : history.entrySet()) {
            StateTree.Step step = link.getValue();
            Entry entry = calls.get(step.call());
            if (step.isNotice()) {
                if (step.caller().equals(StateTree.BROKEN_PROMISE)) {
                    violations.accept("A timer fired early, late or twice, or a parked command was lost: " + step);
                }
            } else if (entry == null
                    || !entry.command
                    || !entry.caller.equals(step.caller())
                    || entry.payloadChecksum != step.payloadChecksum()) {
                violations.accept("No client sent what was executed as " + step);
            } else if (stateAfter.put(step.call(), link.getKey()) != null) {
                violations.accept("Call " + step.call() + " was executed twice");
            } else if (lastOfClient.merge(entry.client, step.call(), Math::max) != step.call()) {
                violations.accept("Call " + step.call() + " was executed after a later call of its client");
            } else if (entry.fate == Fate.NEVER_RAN) {
                violations.accept(
                        "Call " + step.call() + " was executed, though its client was told that it never would be");
            } else if (stateTree.length(link.getKey()) <= entry.floor) {
                violations.accept("Call " + step.call()
                        + " is not linearizable: it is in a state that was shown before it began");
            }
            if (previous != null
                    && (step.position() <= previous.position() || step.timeMillis() < previous.timeMillis())) {
                violations.accept("Position or agreed time went back from " + previous + " to " + step);
            }
            previous = step;
        }
        calls.forEach((call, entry) -> verifyTold(call, entry, stateAfter.get(call), history.keySet()));
    }

    private void verifyTold(long call, Entry entry, @Nullable Long stateAfter, Set<Long> states) {
        if (entry.command && entry.fate == Fate.RAN && stateAfter == null) {
            violations.accept("Call " + call + " was acknowledged and then lost");
        } else if (entry.shown != null
                && !(entry.command
                        ? entry.shown.equals(stateAfter)
                                || (states.contains(entry.shown) && stateTree.wasAnswered(call, entry.shown))
                        : entry.shown == StateTree.EMPTY || states.contains(entry.shown))) {
            violations.accept("Call " + call + " was given a result that does not match the history");
        }
    }

    private Entry finish(long call, Fate fate) {
        Entry entry = requireNonNull(calls.get(call));
        if (entry.fate != Fate.OPEN) {
            violations.accept("Call " + call + " finished twice");
        }
        entry.fate = fate;
        return entry;
    }
}
