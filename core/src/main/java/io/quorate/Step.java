package io.quorate;

import java.time.Duration;
import java.time.Instant;
import java.util.Random;

/**
 * One ordered call of a service: a command, a timer or a notice. It is the same on every replica, and valid only during
 * that call. Timers and parked commands are replicated state which the library keeps, beside the service's snapshot.
 */
public interface Step {
    /** The step's place among all steps. It only grows, and may skip numbers, as it does at a restore. */
    long position();

    /**
     * The agreed time, in whole milliseconds, by which timers and durations are measured. It never goes back, and is
     * within {@code clock.tolerance}, 30 s by default, of a correct replica's clock. A faulty leader can move it about
     * within that, and so make a timer early or late by up to twice as much. Only after the replicas' clocks have been
     * set back is it ahead of them, since it then goes on from where it was, at the real rate.
     */
    Instant time();

    /**
     * The agreed date, for showing and recording when something happened. It equals {@link #time} until the replicas'
     * clocks are set back, when it goes back with them. So never measure a duration or set a timer by it.
     */
    default Instant date() {
        return time();
    }

    /**
     * How much of {@link #time} has passed in gaps of over ten minutes between two batches. A running cluster leaves no
     * such gap, so either it was stopped or its clocks jumped ahead. The sum never shrinks. Measure by {@code
     * time().minus(timeSkipped())} whatever must not end early, such as how long data is kept.
     */
    default Duration timeSkipped() {
        return Duration.ZERO;
    }

    /**
     * How many bytes of heap the service's state may take. It follows the heaps that the replicas have announced, and
     * may fall below what is in use. Refuse a command that would grow the state past it, and let those that read or
     * shrink go on. Count by a formula that gives the same on every replica, never by asking the JVM.
     *
     * @return {@link Long#MAX_VALUE} for steps that were ordered by release 1.0.0, which had no budget
     */
    default long memoryBudget() {
        return Long.MAX_VALUE;
    }

    /**
     * Agreed randomness. The leader can predict and bias it, so it is never for secrets. Across Java versions, rely on
     * the methods whose algorithm {@link Random} itself specifies, such as {@code nextLong()} and {@code nextInt(n)}.
     */
    Random random();

    /**
     * The version of the service by which this step is to be taken, on every replica. It is at most {@link
     * Service#version}, and changes only when an administrator raises it.
     */
    int serviceVersion();

    /**
     * Has {@link Service#onTimer} called once when agreed time reaches a moment, in an idle cluster too, and before any
     * command or query sees that time. Timers fire in the order of their moments, and then of their numbers.
     *
     * @param timer any number that the service chooses; a timer that has it already is moved
     * @param due rounded up to a millisecond; one that is not in the future stands for the next millisecond
     * @throws RefusedException if the timer is a new one, the replicas' room for timers is full, and the caller has its
     *     share of it. There is room for about 50,000 with heaps of 256 MiB, and for at most 1,000,000. The first new
     *     timer in {@link Service#onTimer} is never refused. So set a timer before changing anything.
     */
    void setTimer(long timer, Instant due);

    /** Removes a timer, if it is set. */
    void cancelTimer(long timer);

    /**
     * Answers a command that was {@linkplain Command#park parked}. The array is copied.
     *
     * @return false if the caller will not get this result, so keep what it was to be given. Either way the command is
     *     no longer parked. It may have been abandoned or answered before. Its client may have been silent for 6 to 9
     *     seconds, and then gets a {@link WaitEndedException}. Or the result is too large, or past the 64 MiB that one
     *     identity may leave unacknowledged, or the identity has its share of a full pool for all (1/32 of the heap, up
     *     to 256 MiB), and then the caller gets a {@link ServiceException}.
     */
    boolean reply(long ticket, byte[] result);

    /** Ends a parked command as if {@link Service#execute} had thrown this exception. An unknown ticket is ignored. */
    void fail(long ticket, QuorateException failure);
}
