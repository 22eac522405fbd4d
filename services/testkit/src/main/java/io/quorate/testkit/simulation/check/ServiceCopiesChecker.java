package io.quorate.testkit.simulation.check;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Checks that a user's service is deterministic. Copies that have executed the same commands must give the same
 * results, answers and snapshots.
 */
public final class ServiceCopiesChecker {
    private record Question(long state, String what) {}

    private final Consumer<String> violations;
    private final Map<Question, String> heard = new HashMap<>();

    public ServiceCopiesChecker(Consumer<String> violations) {
        this.violations = violations;
    }

    /**
     * Records what a copy returned after the commands that lead to this state, and reports it if another copy returned
     * something else.
     */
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
