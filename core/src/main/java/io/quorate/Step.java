package io.quorate;

import java.time.Duration;
import java.time.Instant;
import java.util.Random;

/**
 * The context of one ordered call to a service, which is a command, a timer or a notification such as the end of a
 * session. Everything that it returns is the same on every replica. It is valid only during that call. The library
 * replicates timers and parked commands itself, so the service's snapshot need not include them.
 */
public interface Step {
    /** The step's place among all steps. It only grows, and may skip numbers, as it does at a restore. */
    long position();

    /**
     * The time that the replicas have agreed on, in whole milliseconds. Use it for timers and durations. It never goes
     * back, and is within {@code clock.tolerance}, 30 s by default, of a correct replica's clock. A faulty leader can
     * shift it within that tolerance, and so make a timer early or late by up to twice as much. If the replicas' clocks
     * are set back, it continues from where it was at the normal rate, and only then is it further ahead of them.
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
     * The total of {@link #time} that has passed in gaps of over ten minutes between two batches. A running cluster
     * leaves no such gap, so either it was stopped or its clocks jumped ahead. The total never shrinks. For a period
     * that must not end early, such as how long data is kept, measure with {@code time().minus(timeSkipped())}.
     */
    default Duration timeSkipped() {
        return Duration.ZERO;
    }

    /**
     * How many bytes of heap the service's state may take. It depends on the heaps that the replicas have announced,
     * and may fall below what is in use. Refuse a command that would grow the state past it, but allow those that read
     * or shrink the state. Estimate the state's size with a formula that gives the same on every replica, and never by
     * asking the JVM.
     *
     * @return {@link Long#MAX_VALUE} for steps that were ordered by release 1.0.0, which had no budget
     */
    default long memoryBudget() {
        return Long.MAX_VALUE;
    }

    /**
     * A random generator that gives the same values on every replica. The leader can predict and bias them, so never
     * use them for secrets. If replicas run different Java versions, use only the methods whose algorithm
     * {@link Random} specifies, such as {@code nextLong()} and {@code nextInt(n)}.
     */
    Random random();

    /**
     * The version of the service's behaviour that every replica must use for this step. It is at most
     * {@link Service#version}, and changes only when an administrator raises it.
     */
    int serviceVersion();

    /**
     * Sets a timer. {@link Service#onTimer} is called once when agreed time reaches {@code due}, even in an idle
     * cluster, and before any command or query sees that time. Timers fire in the order of their due times, and then of
     * their numbers.
     *
     * @param timer any number that the service chooses; if that timer is already set, it is moved
     * @param due rounded up to a millisecond; a time that is not in the future means the next millisecond
     * @throws RefusedException if the timer is new, the replicas' limit on timers is reached, and the caller has
     *     its fair share. The limit is about 50,000 with heaps of 256 MiB, and at most 1,000,000. The first new timer
     *     in {@link Service#onTimer} is never refused. Since it can throw, set a timer before changing anything.
     */
    void setTimer(long timer, Instant due);

    /** Removes a timer, if it is set. */
    void cancelTimer(long timer);

    /**
     * Answers a command that was {@linkplain Command#park parked}. The array is copied. Afterwards the command is no
     * longer parked, whatever this returns.
     *
     * <p>The result is not delivered if the command was already abandoned or answered. Nor is it if the client has been
     * silent for 6 to 9 seconds, and the caller then gets a {@link WaitEndedException}. The caller gets a
     * {@link ServiceException} instead if the result is too large, if its identity would have over 64 MiB of
     * unacknowledged results, or if the pool for all such results (1/32 of the heap, up to 256 MiB) is full and the
     * identity has its fair share.
     *
     * @return false if the caller will not get this result, in which case the service should keep what it was
     *     handing over
     */
    boolean reply(long ticket, byte[] result);

    /** Ends a parked command as if {@link Service#execute} had thrown this exception. An unknown ticket is ignored. */
    void fail(long ticket, QuorateException failure);
}
