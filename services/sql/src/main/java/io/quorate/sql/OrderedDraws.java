package io.quorate.sql;

import io.quorate.sql.engine.Draws;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Supplies the time, random numbers and sequence values of a statement that is ordered as a command of its own, and so
 * needs no reservation. The counters move only at {@link #keep}, so a statement that hits a lock and is run again gets
 * the same values.
 */
final class OrderedDraws implements Draws {
    private final Seed seed;
    private final Counters counters;
    private final Map<String, Counters.Counter> moved = new HashMap<>();
    private long randoms;

    OrderedDraws(Seed seed, Counters counters) {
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
        Counters.Counter counter = Objects.requireNonNull(moved.getOrDefault(name, counters.get(name)))
                .step()
                .orElseThrow(() -> Counters.exhausted(name));
        moved.put(name, counter);
        return counter.value();
    }

    void keep() {
        moved.forEach(counters::put);
    }
}
