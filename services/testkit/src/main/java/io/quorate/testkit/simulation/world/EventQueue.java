package io.quorate.testkit.simulation.world;

import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The simulated clock, and the one queue of all future events. Events run in the order of their time, and at equal
 * times in the order in which they were queued, so a run is deterministic. The queue also remembers the run's first
 * violation, and throws it before the next event.
 */
public final class EventQueue {
    /**
     * Far more events than any run needs. The limit turns an endless loop that takes no simulated time into a failure.
     */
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
    private boolean inTask;
    /** The work that the running task has done so far. */
    private long workMicros;

    private @Nullable InvariantViolation violation;

    public long micros() {
        return micros;
    }

    public long millis() {
        return micros / 1000;
    }

    /**
     * Returns the time as the running task sees it, which includes its own work so far. A task runs without
     * interruption, so its work cannot advance the shared clock. The work delays only the task's own clock, the
     * departure of its messages, and the next task of its thread.
     */
    public long taskMicros() {
        return micros + workMicros;
    }

    /** Adds to the work of the running task, if there is one. */
    public void spend(long spentMicros) {
        if (inTask) {
            workMicros += spentMicros;
        }
    }

    /** Runs an action when the work that the running task has done so far is over. */
    public void afterWork(Runnable action) {
        afterMicros(workMicros, action);
    }

    void beginTask() {
        inTask = true;
    }

    /** Returns the time at which the task's work is over. */
    long endTask() {
        long endMicros = taskMicros();
        inTask = false;
        workMicros = 0;
        return endMicros;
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

    /**
     * Records a violation, which ends the run after the current event. It does not throw, because the caller may be
     * inside a replica's code, which would catch it.
     */
    public void fail(String reason, @Nullable Throwable cause) {
        if (violation == null) {
            violation = new InvariantViolation(reason, cause);
        }
    }

    /**
     * Lets time pass. If it is called from inside a task, that task's thread is blocked while everything else goes on.
     */
    public void run(long millis) {
        runUntil(() -> false, millis);
    }

    /** Runs until the condition holds, which is tested after every step, and returns false if the time ran out first. */
    public boolean runUntil(BooleanSupplier condition, long mostMillis) {
        boolean waitsInTask = inTask;
        long end = endTask() + mostMillis * 1000;
        try {
            return runSteps(condition, end);
        } finally {
            inTask = waitsInTask;
            workMicros = 0;
        }
    }

    private boolean runSteps(BooleanSupplier condition, long end) {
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
