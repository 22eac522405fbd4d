package io.quorate.sql;

import io.quorate.sql.engine.Draws;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The draws of a statement that is ordered by itself. They reach the counters only once it has run to its end. */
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
