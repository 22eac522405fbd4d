package io.quorate.sql.reservation;

import io.quorate.sql.engine.AgreedValueSource;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Supplies the time, random numbers and sequence values of a statement that is ordered as a command of its own, and so
 * needs no reservation. The counters move only at {@link #keep}, so a statement that hits a lock and is run again gets
 * the same values.
 */
public final class AutoCommitValueSource implements AgreedValueSource {
    private final TimeAndRandomSeed seed;
    private final SequenceCounters counters;
    private final Map<String, SequenceCounters.Counter> moved = new HashMap<>();
    private long randoms;

    public AutoCommitValueSource(TimeAndRandomSeed seed, SequenceCounters counters) {
        this.seed = seed;
        this.counters = counters;
    }

    @Override
    public Instant time() {
        return seed.time();
    }

    @Override
    public long random() {
        return seed.random(randoms++);
    }

    @Override
    public long next(String name) {
        SequenceCounters.Counter counter = Objects.requireNonNull(moved.getOrDefault(name, counters.get(name)))
                .step()
                .orElseThrow(() -> SequenceCounters.exhausted(name));
        moved.put(name, counter);
        return counter.value();
    }

    public void keep() {
        moved.forEach(counters::put);
    }
}
