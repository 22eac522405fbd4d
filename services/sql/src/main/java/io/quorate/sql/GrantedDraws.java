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

/**
 * Supplies a transaction's time, random numbers and sequence values from its grants alone. The master and every replica
 * that replays the transaction have the same grants, so they compute the same outcomes. A statement that needs more
 * than has been granted ends in {@link Wish.Unmet}.
 */
final class GrantedDraws implements Draws {
    /** A further reservation asks for this many times the values used so far, so a long transaction needs few. */
    static final int GROWTH = 4;

    /**
     * How far the grants of one counter have been used.
     *
     * @param grant the index of the grant that gave the last value
     * @param taken how many values that grant has given
     * @param value the last value
     * @param total how many values all the counter's grants have given
     */
    private record Place(int grant, int taken, long value, long total) {}

    private static final Place START = new Place(0, 0, 0, 0);

    private final Counters counters;
    private final Map<String, List<Grant>> grants = new TreeMap<>();
    private Map<String, Place> places = new HashMap<>();
    private @Nullable Grant first;
    private boolean seeded;

    /** For each counter, how many of its grants a statement has used or tried to use. */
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

    /**
     * Starts a statement that is expected to need this many values. Returns an action that puts back whatever it takes.
     */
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

    /** Whether the transaction holds a grant that none of its statements has needed. */
    boolean hasUnneeded() {
        return !grants.isEmpty()
                && grants.entrySet().stream().anyMatch(own -> {
                    // A grant without a counter is needed only if it is the first, whose seed the transaction uses.
                    boolean forSeed = seeded
                            && own.getKey().isEmpty()
                            && own.getValue().get(0).equals(first);
                    return own.getValue().size() > (forSeed ? 1 : reached.getOrDefault(own.getKey(), 0));
                });
    }

    /**
     * Returns unused values to their counters, unless a later value has been handed out since. The grants must have
     * been released first, or the same values could be used twice.
     */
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
