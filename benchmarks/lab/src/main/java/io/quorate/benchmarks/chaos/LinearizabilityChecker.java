package io.quorate.benchmarks.chaos;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether the calls on one key can be put in one order that respects real time and explains every result.
 *
 * <p>It walks the history once, keeping every state that the key may be in. Open calls are placed only when another
 * ends and may need them. So the cost is linear in the history, and exponential only in the calls open at one time.
 */
final class LinearizabilityChecker {
    private static final int MOST_STATES = 1_000_000;
    private static final int SHOWN = 12;

    /** One possible state: the key's value, and a bit for the slot of each open call that has already taken effect. */
    private record State(@Nullable Long value, long placed) {}

    private record Event(long nanos, boolean ends, int call) {}

    private final List<RecordedCall> calls;
    private final Map<Integer, RecordedCall> open = new TreeMap<>();
    private final Deque<RecordedCall> recent = new ArrayDeque<>();
    private Set<State> states = Set.of(new State(null, 0));

    private LinearizabilityChecker(List<RecordedCall> calls) {
        this.calls = calls;
    }

    /**
     * Why the history of a key that starts out missing is not linearizable, if it is not.
     *
     * @throws IllegalStateException if too many calls are open at once to decide
     */
    static Optional<String> violation(List<RecordedCall> calls) {
        return new LinearizabilityChecker(calls).walk();
    }

    private Optional<String> walk() {
        int[] slots = new int[calls.size()];
        for (Event event : events()) {
            RecordedCall call = calls.get(event.call);
            if (!event.ends) {
                slots[event.call] = freeSlot();
                open.put(slots[event.call], call);
                continue;
            }
            Set<State> next = place(slots[event.call], call);
            open.remove(slots[event.call]);
            if (next.isEmpty()) {
                return Optional.of(explain(call));
            }
            states = next;
            recent.add(call);
            if (recent.size() > SHOWN) {
                recent.remove();
            }
        }
        return Optional.empty();
    }

    /**
     * Returns the starts and ends of all calls in time order. At equal times starts come first, so such calls count as
     * overlapping.
     */
    private List<Event> events() {
        List<Event> events = new ArrayList<>();
        for (int i = 0; i < calls.size(); i++) {
            events.add(new Event(calls.get(i).startNanos(), false, i));
            if (!calls.get(i).isUnknown()) {
                events.add(new Event(calls.get(i).endNanos(), true, i));
            }
        }
        events.sort(Comparator.comparingLong(Event::nanos).thenComparing(Event::ends));
        return events;
    }

    private int freeSlot() {
        return IntStream.range(0, Long.SIZE)
                .filter(slot -> !open.containsKey(slot))
                .findFirst()
                .orElseThrow(this::tooWide);
    }

    /** The states in which the ending call has taken effect, after any of the other open calls in any order. */
    private Set<State> place(int slot, RecordedCall ending) {
        long bit = 1L << slot;
        Set<State> next = new HashSet<>();
        Set<State> seen = new HashSet<>(states);
        Deque<State> waiting = new ArrayDeque<>(states);
        while (!waiting.isEmpty()) {
            State state = waiting.remove();
            // A get changes nothing, so whatever could precede it can as well follow it.
            if ((state.placed & bit) != 0 || (ending.kind() == RecordedCall.Kind.GET && ending.fits(state.value))) {
                next.add(new State(state.value, state.placed & ~bit));
                continue;
            }
            open.forEach((other, call) -> {
                if ((state.placed & (1L << other)) == 0 && call.fits(state.value)) {
                    State after = new State(call.valueAfter(state.value), state.placed | (1L << other));
                    if (seen.add(after)) {
                        waiting.add(after);
                    }
                }
            });
            if (seen.size() > MOST_STATES) {
                throw tooWide();
            }
        }
        return next;
    }

    private IllegalStateException tooWide() {
        return new IllegalStateException("The history cannot be checked: " + open.size() + " calls are open at once.");
    }

    private String explain(RecordedCall call) {
        List<String> values = states.stream()
                .map(state -> RecordedCall.show(state.value))
                .distinct()
                .sorted()
                .limit(SHOWN)
                .toList();
        return "No order explains this call:" + lines(List.of(call)) + "\nThe calls that ended last before it:"
                + lines(recent) + "\nThey can leave the values " + values + ". Still open:" + lines(open.values());
    }

    private static String lines(Collection<RecordedCall> shown) {
        return shown.isEmpty()
                ? " none"
                : shown.stream().map(call -> "\n  " + call).collect(Collectors.joining());
    }
}
