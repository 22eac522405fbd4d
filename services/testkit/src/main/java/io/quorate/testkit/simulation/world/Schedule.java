package io.quorate.testkit.simulation.world;

import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Simulated time, and the one queue of everything that is yet to happen. */
public final class Schedule {
    /** Far more than any run needs, so that a loop that takes no time ends as a failure. */
    private static final long MOST_STEPS = 20_000_000;

    private record Step(long micros, long number, Runnable action) implements Comparable<Step> {
        @Override
        public int compareTo(Step other) {
            return micros != other.micros ? Long.compare(micros, other.micros) : Long.compare(number, other.number);
        }
    }

    private final PriorityQueue<Step> steps = new PriorityQueue<>();
    private long micros;
    private long scheduled;
    private @Nullable Violation violation;

    public long micros() {
        return micros;
    }

    public long millis() {
        return micros / 1000;
    }

    public void afterMicros(long delay, Runnable action) {
        steps.add(new Step(micros + delay, scheduled++, action));
        if (scheduled > MOST_STEPS) {
            fail("The run took more than " + MOST_STEPS + " steps", null);
        }
    }

    public void afterMillis(long delay, Runnable action) {
        afterMicros(delay * 1000, action);
    }

    /** Ends the run after this step. It does not throw, because the caller may be inside a replica's own code. */
    public void fail(String reason, @Nullable Throwable cause) {
        if (violation == null) {
            violation = new Violation(reason, cause);
        }
    }

    /** Lets time pass. Called from within a step, it blocks that step's lane while the rest of the world goes on. */
    public void run(long millis) {
        runUntil(() -> false, millis);
    }

    /** Runs until the condition holds, which is tested after every step, and returns false if the time ran out first. */
    public boolean runUntil(BooleanSupplier condition, long mostMillis) {
        long end = micros + mostMillis * 1000;
        while (true) {
            verify();
            if (condition.getAsBoolean()) {
                return true;
            }
            Step next = steps.peek();
            if (next == null || next.micros > end) {
                micros = Math.max(micros, end);
                return false;
            }
            steps.remove();
            micros = next.micros;
            try {
                next.action.run();
            } catch (RuntimeException e) {
                fail("A task threw " + e, e);
            }
        }
    }

    /** Throws the first violation, if there has been one. */
    public void verify() {
        if (violation != null) {
            throw violation;
        }
    }
}
