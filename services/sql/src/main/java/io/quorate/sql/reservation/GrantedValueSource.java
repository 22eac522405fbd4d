package io.quorate.sql.reservation;

import io.quorate.sql.engine.AgreedValueSource;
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
 * than has been granted ends in {@link ReservationRequest.Needed}.
 */
public final class GrantedValueSource implements AgreedValueSource {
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
    private record GrantCursor(int grant, int taken, long value, long total) {}

    private static final GrantCursor START = new GrantCursor(0, 0, 0, 0);

    private final SequenceCounters counters;
    private final Map<String, List<ReservationGrant>> grants = new TreeMap<>();
    private Map<String, GrantCursor> places = new HashMap<>();
    private @Nullable ReservationGrant first;
    private boolean seeded;

    /** For each counter, how many of its grants a statement has used or tried to use. */
    private final Map<String, Integer> reached = new HashMap<>();

    private long randoms;
    private int expected = 1;

    public GrantedValueSource(SequenceCounters counters) {
        this.counters = counters;
    }

    public void add(ReservationGrant grant) {
        first = first == null ? grant : first;
        grants.computeIfAbsent(grant.counter(), name -> new ArrayList<>()).add(grant);
    }

    /**
     * Starts a statement that is expected to need this many values. Returns an action that puts back whatever it takes.
     */
    public Runnable begin(int values) {
        expected = values;
        Map<String, GrantCursor> placesBefore = new HashMap<>(places);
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
        List<ReservationGrant> own = grants.getOrDefault(name, List.of());
        GrantCursor at = places.getOrDefault(name, START);
        boolean goesOn = at.taken() > 0 && at.taken() < own.get(at.grant()).values();
        int index = goesOn || at.taken() == 0 ? at.grant() : at.grant() + 1;
        if (index == own.size()) {
            long wanted = Math.max(expected, GROWTH * at.total());
            throw new ReservationRequest.Needed(
                    new ReservationRequest(name, (int) Math.min(wanted, ReservationRequest.MAX_VALUES)));
        }
        reached.merge(name, index + 1, Math::max);
        if (own.get(index).values() == 0) {
            throw SequenceCounters.exhausted(name);
        }
        long value = goesOn
                ? Objects.requireNonNull(counters.get(name))
                        .series()
                        .after(at.value())
                        .orElseThrow(() -> SequenceCounters.exhausted(name))
                : own.get(index).first();
        places.put(name, new GrantCursor(index, goesOn ? at.taken() + 1 : 1, value, at.total() + 1));
        return value;
    }

    /** Whether the transaction holds a grant that none of its statements has needed. */
    public boolean hasUnneeded() {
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
    public void giveBack() {
        grants.forEach((name, own) -> {
            GrantCursor at = places.getOrDefault(name, START);
            for (int index = own.size() - 1; index >= at.grant(); index--) {
                ReservationGrant grant = own.get(index);
                SequenceCounters.Counter counter = counters.get(name);
                if (counter != null && grant.values() > 0 && follows(counter, grant)) {
                    boolean drawn = index == at.grant() && at.taken() > 0;
                    counters.put(
                            name,
                            new SequenceCounters.Counter(counter.series(), drawn ? at.value() : grant.first(), drawn));
                }
            }
        });
    }

    private static boolean follows(SequenceCounters.Counter counter, ReservationGrant grant) {
        return counter.drawn()
                ? counter.value() == grant.last()
                : counter.series().after(grant.last()).equals(OptionalLong.of(counter.value()));
    }

    private TimeAndRandomSeed seed() {
        if (first == null) {
            throw new ReservationRequest.Needed(ReservationRequest.SEED);
        }
        seeded = true;
        return first.seed();
    }
}
