package io.quorate.testkit.simulation.check;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Copies of an author's service that have executed the same commands say the same things. */
public final class GuestChecker {
    private record Question(long state, String what) {}

    private final Consumer<String> violations;
    private final Map<Question, String> heard = new HashMap<>();

    public GuestChecker(Consumer<String> violations) {
        this.violations = violations;
    }

    /** A copy says something, after the commands that lead to this state. */
    public void onSaid(long state, String what, String said) {
        String first = heard.putIfAbsent(new Question(state, what), said);
        if (first != null && !first.equals(said)) {
            violations.accept("Two copies of the service executed the same commands, and differ in " + what + ": "
                    + first + " and " + said);
        }
    }

    public boolean hasHeard(long state, String what, String said) {
        return said.equals(heard.get(new Question(state, what)));
    }
}
