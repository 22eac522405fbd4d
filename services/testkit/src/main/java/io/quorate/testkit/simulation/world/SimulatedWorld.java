package io.quorate.testkit.simulation.world;

import java.util.List;
import java.util.SplittableRandom;

/**
 * The environment of one simulated run: its clock and event queue, its seeded random source, its trace, and the
 * conditions of its network. Every random choice must come from this source or from one split off it, or a seed would
 * not repeat its run.
 */
public final class SimulatedWorld {
    private final EventQueue schedule = new EventQueue();
    private final SimulationTrace trace;
    private final SplittableRandom random;
    private BackgroundFaults backgroundFaults = BackgroundFaults.CALM;
    private SiteDistances sites = SiteDistances.ONE;
    private int byteWeight = 1;

    public SimulatedWorld(long seed, boolean recorded) {
        random = new SplittableRandom(seed);
        trace = new SimulationTrace(schedule, recorded);
    }

    public EventQueue schedule() {
        return schedule;
    }

    public SimulationTrace trace() {
        return trace;
    }

    public SplittableRandom random() {
        return random;
    }

    public BackgroundFaults backgroundFaults() {
        return backgroundFaults;
    }

    public void backgroundFaults(BackgroundFaults next) {
        backgroundFaults = next;
    }

    SiteDistances sites() {
        return sites;
    }

    /** Sets the distances between the parties. They are no fault, so they remain when the faults are ended. */
    public void sites(SiteDistances where) {
        sites = where;
    }

    /**
     * Multiplies the simulated cost of each byte, so that small messages, which are quick to simulate, act as large
     * ones.
     */
    public void byteWeight(int weight) {
        byteWeight = weight;
    }

    /** Charges this work to the simulated thread whose task is running. Work outside such a task is free. */
    public void spend(WorkCost cost, long bytes) {
        schedule.spend(micros(cost, bytes));
    }

    long micros(WorkCost cost, long bytes) {
        return cost.micros(bytes, byteWeight);
    }

    public boolean chance(double rate) {
        return rate > 0 && random.nextDouble() < rate;
    }

    public <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** A number from 1 to {@code most}, with small ones about as likely as large ones on a logarithmic scale. */
    public int spread(int most) {
        return 1 + random.nextInt(Math.max(1, most >> random.nextInt(8)));
    }

    public void fail(String reason) {
        schedule.fail(reason, null);
    }
}
