package io.quorate.fleet;

import io.quorate.ConfigurationException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The rules that a fleet enforces while it {@linkplain Fleet#supervise supervises} a cluster. Immutable. */
public final class Policy {
    /** It replaces a member that is proven to have lied, and does nothing else. */
    public static final Policy REPLACE_LIARS = new Policy(null, null, null);

    final @Nullable Duration period;
    final @Nullable Duration downFor;
    final @Nullable Integer size;

    private Policy(@Nullable Duration period, @Nullable Duration downFor, @Nullable Integer size) {
        this.period = period;
        this.downFor = downFor;
        this.size = size;
    }

    /**
     * Proactive recovery: the members are replaced at even intervals, oldest first, each once in this period.
     *
     * @throws ConfigurationException unless the time is longer than zero
     */
    public Policy rejuvenatingEvery(Duration time) {
        return new Policy(positive(time), downFor, size);
    }

    /**
     * A member that has not answered for this long is replaced.
     *
     * @throws ConfigurationException unless the time is longer than zero
     */
    public Policy replacingAfterDownFor(Duration time) {
        return new Policy(period, positive(time), size);
    }

    /**
     * The cluster is grown or shrunk to this many members.
     *
     * @throws ConfigurationException unless the number is from 1 to 255
     */
    public Policy keepingSize(int members) {
        return new Policy(period, downFor, Fleet.checkedSize(members));
    }

    private static Duration positive(Duration time) {
        if (time.isNegative() || time.isZero()) {
            throw new ConfigurationException("A policy's times must be longer than zero.");
        }
        return time;
    }
}
