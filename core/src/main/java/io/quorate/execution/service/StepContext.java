package io.quorate.execution.service;

import static java.util.Objects.requireNonNull;

import io.quorate.QuorateException;
import io.quorate.Step;
import io.quorate.protocol.limits.HeapShares;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Step} that a service is given with a command or a notice. It supplies agreed time and randomness, and lets
 * the service set timers and answer parked commands. It may change the state only during the call that it was passed
 * to.
 */
class StepContext implements Step {
    /** Later due times are reduced to this one, which is in effect never and can still be encoded. */
    private static final Instant LATEST = Instant.ofEpochMilli(1L << 60);

    private final StepRunner steps;
    private final long position;

    /** The identity that new timers are charged to. */
    private final String owner;

    /**
     * Whether one new timer is exempt from the limit. A fired timer's notice has this right, so a periodic timer can
     * always be set again. There would be no caller to report a refusal to.
     */
    private boolean hasRoomForTimer;

    private @Nullable Random random;
    private boolean over;

    StepContext(StepRunner steps, long position, String owner, boolean hasRoomForTimer) {
        this.owner = owner;
        this.hasRoomForTimer = hasRoomForTimer;
        this.steps = steps;
        this.position = position;
    }

    @Override
    public final long position() {
        return position;
    }

    @Override
    public final Instant time() {
        return Instant.ofEpochMilli(steps.batchContext.agreedMillis());
    }

    @Override
    public final Instant date() {
        return Instant.ofEpochMilli(steps.batchContext.clock().dateMillis());
    }

    @Override
    public final Duration timeSkipped() {
        return Duration.ofMillis(steps.batchContext.clock().skippedMillis());
    }

    @Override
    public final long memoryBudget() {
        return steps.batchContext.memoryBudget();
    }

    @Override
    public final int serviceVersion() {
        return steps.batchContext.serviceVersion();
    }

    @Override
    public final Random random() {
        if (random == null) {
            random = new AgreedRandom(steps.batchContext.batch(), position);
        }
        return random;
    }

    @Override
    public final void setTimer(long timer, Instant due) {
        Instant soonest = time().plusMillis(1);
        Instant bounded = due.isBefore(soonest) ? soonest : due.isAfter(LATEST) ? LATEST : due;
        ServiceTimers timers = steps().timersAndParked.timers;
        HeapShares heap = steps.batchContext.heap();
        if (!timers.has(timer)) {
            if (heap == null || !hasRoomForTimer) {
                timers.requireRoom(owner, heap);
            }
            hasRoomForTimer = false;
        }
        timers.set(timer, bounded.plusNanos(999_999).toEpochMilli(), heap == null ? ServiceTimers.NOBODY : owner);
    }

    @Override
    public final void cancelTimer(long timer) {
        steps().timersAndParked.timers.cancel(timer);
    }

    @Override
    public final boolean reply(long ticket, byte[] result) {
        return steps().reply(ticket, requireNonNull(result, "result"));
    }

    @Override
    public final void fail(long ticket, QuorateException failure) {
        steps().fail(ticket, requireNonNull(failure, "failure"));
    }

    final void end() {
        over = true;
    }

    /**
     * Returns the runner, unless the step is over. A change made later, as from a query, would happen on some replicas
     * only.
     */
    final StepRunner steps() {
        if (over) {
            throw new IllegalStateException("A step may be used only during the call that it was passed to");
        }
        return steps;
    }
}
