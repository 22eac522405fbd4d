package io.quorate.testkit.simulation.clients;

import io.quorate.testkit.simulation.world.EventQueue;
import java.util.function.Supplier;

/** Makes one simulated client repeat a call, with a pause after each result, and counts the successes and failures. */
public final class RepeatingCaller {
    private final EventQueue schedule;
    private final Supplier<CallOutcome> call;
    private final int pauseMillis;
    private int successes;
    private int failures;
    private boolean stopped;
    private boolean calling;

    RepeatingCaller(EventQueue schedule, Supplier<CallOutcome> call, int pauseMillis) {
        this.schedule = schedule;
        this.call = call;
        this.pauseMillis = pauseMillis;
        next();
    }

    public int successes() {
        return successes;
    }

    public int failures() {
        return failures;
    }

    /** Lets time pass until this many more calls have succeeded. */
    public void awaitMore(int calls) {
        int wanted = successes + calls;
        if (!schedule.runUntil(() -> successes >= wanted, SimulatedClient.PATIENCE_MILLIS)) {
            schedule.fail("Waited in vain for " + calls + " more calls to succeed", null);
            schedule.verify();
        }
    }

    /** Makes no more calls, and lets time pass until the last has finished. */
    public void stop() {
        stopped = true;
        schedule.runUntil(() -> !calling, 2 * SimulatedClient.PATIENCE_MILLIS);
    }

    private void next() {
        if (stopped) {
            return;
        }
        calling = true;
        CallOutcome outcome = call.get();
        outcome.then(() -> {
            calling = false;
            if (outcome.succeeded()) {
                successes++;
            } else {
                failures++;
            }
            schedule.afterMillis(pauseMillis, this::next);
        });
    }
}
