package io.quorate.testkit.simulation;

import io.quorate.testkit.simulation.world.Schedule;
import java.util.function.Supplier;

/** Makes one simulated client repeat a call, with a pause after each result, and counts the successes and failures. */
public final class Load {
    private final Schedule schedule;
    private final Supplier<Attempt> call;
    private final int pauseMillis;
    private int successes;
    private int failures;
    private boolean stopped;
    private boolean calling;

    Load(Schedule schedule, Supplier<Attempt> call, int pauseMillis) {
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
        Attempt attempt = call.get();
        attempt.then(() -> {
            calling = false;
            if (attempt.succeeded()) {
                successes++;
            } else {
                failures++;
            }
            schedule.afterMillis(pauseMillis, this::next);
        });
    }
}
