package io.quorate.sql.portable;

import io.quorate.sql.schema.Rule;
import io.quorate.sql.schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds how the rows of one SELECT's join can multiply. A member whose unique key is equated with what is known adds
 * none. One with such an index adds as many as can match, and any other all that it has.
 */
final class Route {
    /** A member that multiplies the rows: by those that match in these columns, or without any by all. */
    record Factor(int member, List<String> matched) {}

    private static final int TESTS_PER_STEP = 16;

    private final Frame frame;
    private final Sources sources;

    Route(Frame frame, Sources sources) {
        this.frame = frame;
        this.sources = sources;
    }

    /** What the search can cost. */
    double steps() {
        double members = sources.members.size();
        int rules = sources.members.stream()
                .mapToInt(member ->
                        member.table() == null ? 1 : 1 + member.table().rules().size())
                .sum();
        int equalities = frame.equalities.size()
                + sources.optional.values().stream()
                        .mapToInt(side -> side.equalities().size())
                        .max()
                        .orElse(0);
        return members * members * members * rules * equalities / TESTS_PER_STEP;
    }

    /** One way through the join from each member. Without factors there is at most one row, whatever the tables hold. */
    List<List<Factor>> all() {
        return sources.members.isEmpty()
                ? List.of(List.of())
                : sources.members.stream().map(this::from).distinct().toList();
    }

    /** If there is one table, as much of the start of its primary key as constants give. */
    List<Constant> soughtStart() {
        List<Constant> start = new ArrayList<>();
        for (Term column : sources.members.size() == 1 ? sources.members.get(0).primaryKey() : List.<Term>of()) {
            Optional<Constant> given = frame.equalities.stream()
                    .filter(pair -> pair.get(0).sql().equals(column.sql())
                            && pair.get(1).type().sql().equals(column.type().sql()))
                    .flatMap(pair -> Stream.ofNullable(pair.get(1).constant()))
                    .findFirst();
            if (given.isEmpty()) {
                break;
            }
            start.add(given.get());
        }
        return start;
    }

    private List<Factor> from(Sources.Member first) {
        List<Sources.Member> unknown = new ArrayList<>(sources.members);
        List<Factor> factors = new ArrayList<>();
        for (settle(unknown); !unknown.isEmpty(); settle(unknown)) {
            Sources.Member next = unknown.contains(first)
                    ? first
                    : unknown.stream()
                            .filter(member -> !matched(member, unknown).isEmpty())
                            .findFirst()
                            .orElse(unknown.get(0));
            factors.add(new Factor(sources.members.indexOf(next), matched(next, unknown)));
            unknown.remove(next);
        }
        return factors;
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
            return (rows.single() && isDecided(member, unknown))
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
        Sources.Side side = sources.optional.get(member);
        return Stream.concat(
                        frame.equalities.stream(),
                        side != null && isDecided(member, unknown) ? side.equalities().stream() : Stream.empty())
                .anyMatch(pair -> pair.get(0).sql().equals(column.sql())
                        && unknown.stream().noneMatch(other -> pair.get(1).mentions(other.alias())));
    }

    /** Whether an outer join gives a member's row or NULLs depends on all that its condition names. */
    private boolean isDecided(Sources.Member member, List<Sources.Member> unknown) {
        Sources.Side side = sources.optional.get(member);
        return side == null
                || unknown.stream()
                        .noneMatch(other -> !other.alias().equals(member.alias())
                                && side.conditions().contains(other.alias() + "."));
    }
}
