package io.quorate.sql.portable;

import io.quorate.sql.engine.Context;
import io.quorate.sql.schema.Rule;
import io.quorate.sql.schema.Table;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the rows of one SELECT's join. A member whose unique key is equated with what is known adds none. One with
 * such an index adds as many as can match, and any other all that it has.
 */
final class Join {
    /** A bound is a worst case, which few statements come near. */
    private static final int VISITS_PER_STEP = 16;

    /** A lookup in one table by an index, which is nearly always far from its worst case. */
    private static final int LOOKUP_VISITS_PER_STEP = 256;

    private static final int BYTES_PER_VISIT = 1024;
    private static final int CHARS_PER_VISIT = 2048;

    /** A row that a join makes may be held, to be sorted. */
    private static final int KEPT_STEPS = 8;

    private final Frame frame;
    private final Sources sources;

    Join(Frame frame, Sources sources) {
        this.frame = frame;
        this.sources = sources;
    }

    /** What the search for a bound can cost. */
    double planningSteps() {
        double members = sources.members.size();
        int rules = sources.members.stream()
                .mapToInt(member ->
                        member.table() == null ? 1 : 1 + member.table().rules().size())
                .sum();
        int equalities = frame.equalities.size()
                + sources.optional.values().stream().mapToInt(List::size).max().orElse(0);
        return members * members * members * rules * equalities / VISITS_PER_STEP;
    }

    /** Whether there is at most one row, whatever the tables hold. */
    boolean isSingle() {
        List<Sources.Member> unknown = new ArrayList<>(sources.members);
        settle(unknown);
        return unknown.isEmpty();
    }

    /** The primary key that is sought, if there is one table and constants give its whole key. */
    @Nullable
    List<@Nullable Object> soughtKey() {
        if (sources.members.size() != 1 || sources.members.get(0).primaryKey().isEmpty()) {
            return null;
        }
        List<@Nullable Object> key = new ArrayList<>();
        for (Term column : sources.members.get(0).primaryKey()) {
            Term value = frame.equalities.stream()
                    .filter(pair -> pair.get(0).sql().equals(column.sql()))
                    .map(pair -> pair.get(1))
                    .filter(other -> other.constant() != null
                            && other.type().sql().equals(column.type().sql()))
                    .findFirst()
                    .orElse(null);
            if (value == null) {
                return null;
            }
            key.add(Conversions.held(
                    value.type(), Objects.requireNonNull(value.constant()).value()));
        }
        return key;
    }

    /** The width is that of the rows that are held, or 0 if they are only aggregated. */
    Bound bound(Bound.Sizes sizes, int chars, int width) {
        IdentityHashMap<Sources.Member, Double> own = new IdentityHashMap<>();
        double steps = 0;
        double weight = 1 + chars / (double) CHARS_PER_VISIT;
        double bytes = 0;
        for (Sources.Member member : sources.members) {
            Table table = member.table();
            Bound bound = table == null
                    ? Objects.requireNonNull(member.rows()).estimate().of(sizes)
                    : new Bound(sizes.rows(table.name()), 0);
            own.put(member, Math.max(1, bound.rows()));
            steps += bound.steps();
            bytes += table == null ? 0 : sizes.bytesPerRow(table.name());
        }
        weight *= 1 + bytes / BYTES_PER_VISIT;
        double rows = sources.members.isEmpty() ? 1 : Double.POSITIVE_INFINITY;
        for (Sources.Member first : sources.members) {
            rows = Math.min(rows, from(first, own, sizes));
        }
        boolean lookup = sources.members.size() == 1
                && !frame.isNested()
                && !matched(sources.members.get(0), sources.members).isEmpty();
        steps += rows * weight / (lookup ? LOOKUP_VISITS_PER_STEP : VISITS_PER_STEP);
        if (width > 0 && rows > sources.members.stream().mapToDouble(own::get).sum()) {
            steps += rows * (KEPT_STEPS + width / 2.0 + bytes / Context.BYTES_PER_STEP / KEPT_STEPS);
        }
        for (Frame.Inner inner : frame.subqueries) {
            steps += inner.estimate().of(sizes).steps() * (inner.correlated() ? rows : 1);
        }
        return new Bound(rows, steps);
    }

    private double from(Sources.Member first, IdentityHashMap<Sources.Member, Double> own, Bound.Sizes sizes) {
        List<Sources.Member> unknown = new ArrayList<>(sources.members);
        double rows = 1;
        for (settle(unknown); !unknown.isEmpty(); settle(unknown)) {
            Sources.Member next = unknown.contains(first)
                    ? first
                    : unknown.stream()
                            .filter(member -> !matched(member, unknown).isEmpty())
                            .findFirst()
                            .orElse(unknown.get(0));
            List<String> matched = matched(next, unknown);
            rows *= matched.isEmpty()
                    ? Objects.requireNonNull(own.get(next))
                    : Math.max(
                            1,
                            sizes.matches(Objects.requireNonNull(next.table()).name(), matched));
            unknown.remove(next);
        }
        return rows;
    }

    /** Takes out the members that have at most one row for each of the rows of the rest. */
    private void settle(List<Sources.Member> unknown) {
        for (int i = 0; i < unknown.size(); i++) {
            if (isDetermined(unknown.get(i), unknown)) {
                unknown.remove(i);
                i = -1;
            }
        }
    }

    private boolean isDetermined(Sources.Member member, List<Sources.Member> unknown) {
        Table table = member.table();
        if (table == null) {
            Relation rows = Objects.requireNonNull(member.rows());
            return rows.single()
                    || (!rows.key().isEmpty()
                            && rows.key().stream()
                                    .allMatch(i ->
                                            isEquated(member, member.columns().get(i), unknown)));
        }
        return Indexes.unique(table).stream()
                .anyMatch(key ->
                        member.columns(key.columns()).stream().allMatch(column -> isEquated(member, column, unknown)));
    }

    /** The longest start of an index whose columns are all equated. */
    private List<String> matched(Sources.Member member, List<Sources.Member> unknown) {
        List<String> best = List.of();
        for (Rule.Index index : member.table() == null ? List.<Rule.Index>of() : Indexes.of(member.table())) {
            int equated = (int) member.columns(index.columns()).stream()
                    .takeWhile(column -> isEquated(member, column, unknown))
                    .count();
            best = equated > best.size() ? index.columns().subList(0, equated) : best;
        }
        return best;
    }

    private boolean isEquated(Sources.Member member, Term column, List<Sources.Member> unknown) {
        return Stream.concat(frame.equalities.stream(), sources.optional.getOrDefault(member, List.of()).stream())
                .anyMatch(pair -> pair.get(0).sql().equals(column.sql())
                        && unknown.stream().noneMatch(other -> pair.get(1).mentions(other.alias())));
    }
}
