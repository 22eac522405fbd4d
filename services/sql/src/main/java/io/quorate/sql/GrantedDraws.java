package io.quorate.sql;

import io.quorate.sql.engine.Draws;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The draws of a transaction, which come from its grants alone and so are the same in speculation and in replay. */
final class GrantedDraws implements Draws {
    /** Each further grant is so many times what has been drawn, so a long transaction needs few. */
    static final int GROWTH = 4;

    /** How far a counter's grants are used: the last value came from this grant, as its so-manyth. */
    private record Place(int grant, int taken, long value, long total) {}

    private static final Place START = new Place(0, 0, 0, 0);

    private final Counters counters;
    private final Map<String, List<Grant>> grants = new TreeMap<>();
    private Map<String, Place> places = new HashMap<>();
    private @Nullable Grant first;
    private boolean seeded;

    /** For each counter, how many of its grants a draw has come to. */
    private final Map<String, Integer> reached = new HashMap<>();

    private long randoms;
    private int expected = 1;

    GrantedDraws(Counters counters) {
        this.counters = counters;
    }

    void add(Grant grant) {
        first = first == null ? grant : first;
        grants.computeIfAbsent(grant.counter(), name -> new ArrayList<>()).add(grant);
    }

    /** Starts a statement that will probably draw so many values, and returns what undoes its draws. */
    Runnable begin(int values) {
        expected = values;
        Map<String, Place> placesBefore = new HashMap<>(places);
        long randomsBefore = randoms;
        return () -> {
            places = placesBefore;
            randoms = randomsBefore;
        };
    }

    @Override
    public Instant time() {
        return seed().time();
    }

    @Override
    public long random() {
        return seed().random(randoms++);
    }

    @Override
    public long next(String name) {
        List<Grant> own = grants.getOrDefault(name, List.of());
        Place at = places.getOrDefault(name, START);
        boolean goesOn = at.taken() > 0 && at.taken() < own.get(at.grant()).values();
        int index = goesOn || at.taken() == 0 ? at.grant() : at.grant() + 1;
        if (index == own.size()) {
            long wanted = Math.max(expected, GROWTH * at.total());
            throw new Wish.Unmet(new Wish(name, (int) Math.min(wanted, Wish.MAX_VALUES)));
        }
        reached.merge(name, index + 1, Math::max);
        if (own.get(index).values() == 0) {
            throw Counters.exhausted(name);
        }
        long value = goesOn
                ? Objects.requireNonNull(counters.get(name))
                        .series()
                        .after(at.value())
                        .orElseThrow(() -> Counters.exhausted(name))
                : own.get(index).first();
        places.put(name, new Place(index, goesOn ? at.taken() + 1 : 1, value, at.total() + 1));
        return value;
    }

    boolean hasUnneeded() {
        return !grants.isEmpty()
                && grants.entrySet().stream().anyMatch(own -> {
                    // Only the first grant's seed is used, and one that gives values was asked for because of them.
                    boolean forSeed = seeded
                            && own.getKey().isEmpty()
                            && own.getValue().get(0).equals(first);
                    return own.getValue().size() > (forSeed ? 1 : reached.getOrDefault(own.getKey(), 0));
                });
    }

    /** Once the grants are released, returns the values that were not drawn, unless someone has drawn beyond them. */
    void giveBack() {
        grants.forEach((name, own) -> {
            Place at = places.getOrDefault(name, START);
            for (int index = own.size() - 1; index >= at.grant(); index--) {
                Grant grant = own.get(index);
                Counters.Counter counter = counters.get(name);
                if (counter != null && grant.values() > 0 && follows(counter, grant)) {
                    boolean drawn = index == at.grant() && at.taken() > 0;
                    counters.put(
                            name, new Counters.Counter(counter.series(), drawn ? at.value() : grant.first(), drawn));
                }
            }
        });
    }

    private static boolean follows(Counters.Counter counter, Grant grant) {
        return counter.drawn()
                ? counter.value() == grant.last()
                : counter.series().after(grant.last()).equals(OptionalLong.of(counter.value()));
    }

    private Seed seed() {
        if (first == null) {
            throw new Wish.Unmet(Wish.SEED);
        }
        seeded = true;
        return first.seed();
    }
}
