package io.quorate.sql.portable.translate;

import io.quorate.sql.portable.translate.dialect.TableIndexes;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedConstant;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Works out by which factors the tables and subqueries of one FROM (its members) can multiply the number of rows.
 *
 * <p>It takes the members one after another. A member whose unique key is equated with values already known adds no
 * factor. One with such an index that is not unique multiplies the rows by the most that can match. Any other
 * multiplies them by all its rows.
 */
final class JoinFanOut {
    /**
     * A member that multiplies the rows: by the number that can match in these columns or, if there are none, by all
     * its rows.
     */
    record Factor(int member, List<String> matched) {}

    private static final int TESTS_PER_STEP = 16;

    private final ColumnScope columnScope;
    private final FromTranslator sources;

    JoinFanOut(ColumnScope columnScope, FromTranslator sources) {
        this.columnScope = columnScope;
        this.sources = sources;
    }

    /** The steps that this analysis itself is charged. */
    double steps() {
        double members = sources.members.size();
        int rules = sources.members.stream()
                .mapToInt(member ->
                        member.table() == null ? 1 : 1 + member.table().rules().size())
                .sum();
        int equalities = columnScope.equalities.size()
                + sources.optional.values().stream()
                        .mapToInt(side -> side.equalities().size())
                        .max()
                        .orElse(0);
        return members * members * members * rules * equalities / TESTS_PER_STEP;
    }

    /**
     * The factors for each choice of a first member. Each list gives a valid bound. An empty one means at most one row,
     * whatever the tables hold.
     */
    List<List<Factor>> all() {
        return sources.members.isEmpty()
                ? List.of(List.of())
                : sources.members.stream().map(this::from).distinct().toList();
    }

    /** If there is one table, the constants that the condition gives for the leading columns of its primary key. */
    List<TypedConstant> soughtStart() {
        List<TypedConstant> start = new ArrayList<>();
        for (TypedTerm column :
                sources.members.size() == 1 ? sources.members.get(0).primaryKey() : List.<TypedTerm>of()) {
            Optional<TypedConstant> given = columnScope.equalities.stream()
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

    private List<Factor> from(FromTranslator.Member first) {
        List<FromTranslator.Member> unknown = new ArrayList<>(sources.members);
        List<Factor> factors = new ArrayList<>();
        for (settle(unknown); !unknown.isEmpty(); settle(unknown)) {
            FromTranslator.Member next = unknown.contains(first)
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

    /** Removes from the unknown members each one that has at most one row for each combination of the known ones. */
    private void settle(List<FromTranslator.Member> unknown) {
        for (int i = 0; i < unknown.size(); i++) {
            if (isDetermined(unknown.get(i), unknown)) {
                unknown.remove(i);
                i = -1;
            }
        }
    }

    private boolean isDetermined(FromTranslator.Member member, List<FromTranslator.Member> unknown) {
        TableDefinition table = member.table();
        if (table == null) {
            TranslatedQuery rows = Objects.requireNonNull(member.rows());
            return (rows.single() && isDecided(member, unknown))
                    || (!rows.key().isEmpty()
                            && rows.key().stream()
                                    .allMatch(i ->
                                            isEquated(member, member.columns().get(i), unknown)));
        }
        return TableIndexes.unique(table).stream()
                .anyMatch(key ->
                        member.columns(key.columns()).stream().allMatch(column -> isEquated(member, column, unknown)));
    }

    /** The longest prefix of an index whose columns are all equated with known values. */
    private List<String> matched(FromTranslator.Member member, List<FromTranslator.Member> unknown) {
        List<String> best = List.of();
        for (ConstraintOrIndex.Index index :
                member.table() == null ? List.<ConstraintOrIndex.Index>of() : TableIndexes.of(member.table())) {
            int equated = (int) member.columns(index.columns()).stream()
                    .takeWhile(column -> isEquated(member, column, unknown))
                    .count();
            best = equated > best.size() ? index.columns().subList(0, equated) : best;
        }
        return best;
    }

    private boolean isEquated(FromTranslator.Member member, TypedTerm column, List<FromTranslator.Member> unknown) {
        FromTranslator.Side side = sources.optional.get(member);
        return Stream.concat(
                        columnScope.equalities.stream(),
                        side != null && isDecided(member, unknown) ? side.equalities().stream() : Stream.empty())
                .anyMatch(pair -> pair.get(0).sql().equals(column.sql())
                        && unknown.stream().noneMatch(other -> pair.get(1).mentions(other.alias())));
    }

    /**
     * Whether all the other members that an outer join's condition names are known. Until then it is open whether this
     * member gives its row or NULLs.
     */
    private boolean isDecided(FromTranslator.Member member, List<FromTranslator.Member> unknown) {
        FromTranslator.Side side = sources.optional.get(member);
        return side == null
                || unknown.stream()
                        .noneMatch(other -> !other.alias().equals(member.alias())
                                && side.conditions().contains(other.alias() + "."));
    }
}
