package io.quorate.testkit.simulation.world;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.IntSupplier;

/**
 * Simulates one thread. It runs its tasks in order, each after the work of the previous one and a random delay. The
 * delays, and occasional long stalls, make the threads of a replica interleave differently for each seed.
 */
public final class SimulatedLane implements Executor {
    private static final int LONGEST_STALL_MILLIS = 3000;

    private final SimulatedWorld world;
    private final String owner;
    private final IntSupplier longestDelayMicros;
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final Runnable step = this::step;
    private int longestBusyDelayMicros = Integer.MAX_VALUE;
    private long stalledUntilMicros;
    private long workingUntilMicros;
    private boolean busy;
    private boolean ended;

    public SimulatedLane(SimulatedWorld world, String owner, IntSupplier longestDelayMicros) {
        this.world = world;
        this.owner = owner;
        this.longestDelayMicros = longestDelayMicros;
    }

    @Override
    public void execute(Runnable task) {
        if (!ended) {
            tasks.add(task);
            if (!busy) {
                busy = true;
                scheduleStep(Integer.MAX_VALUE);
            }
        }
    }

    /** Limits the delay before each task that was queued while this thread was busy. */
    public void limitDelayWhileBusy(int micros) {
        longestBusyDelayMicros = micros;
    }

    public void stall(long millis) {
        stalledUntilMicros = Math.max(stalledUntilMicros, world.schedule().micros() + millis * 1000);
    }

    /** Ends the thread, which drops all queued and future tasks. */
    public void end() {
        ended = true;
        tasks.clear();
    }

    private void scheduleStep(int limitMicros) {
        if (world.chance(world.backgroundFaults().stalls())) {
            int millis = world.spread(LONGEST_STALL_MILLIS);
            world.trace().note(owner, "a lane stalls for " + millis + " ms");
            stall(millis);
        }
        long workMicros = Math.max(0, workingUntilMicros - world.schedule().micros());
        int delayMicros = 1 + world.random().nextInt(Math.min(limitMicros, longestDelayMicros.getAsInt()));
        world.schedule().afterMicros(workMicros + delayMicros, step);
    }

    private void step() {
        long stalledMicros = stalledUntilMicros - world.schedule().micros();
        if (stalledMicros > 0) {
            world.schedule().afterMicros(stalledMicros, step);
            return;
        }
        Runnable task = tasks.poll();
        if (task != null) {
            world.schedule().beginTask();
            world.trace().runAs(owner, task);
            workingUntilMicros = world.schedule().endTask();
        }
        busy = !tasks.isEmpty();
        if (busy) {
            scheduleStep(longestBusyDelayMicros);
        }
    }
}
