package io.quorate.sql.store;

import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Bound;
import io.quorate.sql.portable.Plan;
import io.quorate.sql.portable.Type;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Fetches in one round trip the lookups by key that a transaction is known to be about to make. An answer is used only
 * if nothing has been committed since and the transaction has not changed that row, so it is always what the database
 * would say.
 */
final class Lookahead {
    private static final int MOST = 256;
    private static final int MOST_STEPS = 8;

    /** Limits the statements in one round trip, since each combination of statements must be prepared separately. */
    private static final int MOST_GROUPS = 12;

    /** Lookups that go as one statement. */
    private record Group(Plan plan, List<Bind> lookups) {}

    private final PortableEngine engine;
    private final Writes writes;
    private final Map<Bind, List<@Nullable Object[]>> answers = new HashMap<>();
    private long commits;

    Lookahead(PortableEngine engine, Writes writes) {
        this.engine = engine;
        this.writes = writes;
    }

    void fetch(List<Plans.Run> runs, Function<Plan, Bound> bounds) throws SQLException {
        if (commits != engine.commits()) {
            clear();
        }
        Map<Plan, List<Bind>> byPlan = new LinkedHashMap<>();
        for (Plans.Run run : runs.subList(0, Math.min(runs.size(), Math.max(0, MOST - answers.size())))) {
            if (isUnchangedLookup(run)) {
                byPlan.computeIfAbsent(run.plan(), plan -> new ArrayList<>()).add(run.statement());
            }
        }
        List<Group> groups = new ArrayList<>();
        byPlan.forEach((plan, lookups) -> {
            lookups.removeIf(answers::containsKey);
            if (!isSmall(bounds.apply(plan))) {
                return;
            }
            if (lookups.size() >= Merged.LEAST_RUNS) {
                groups.add(new Group(plan, lookups));
            } else {
                lookups.forEach(lookup -> groups.add(new Group(plan, List.of(lookup))));
            }
        });
        if (!groups.isEmpty()) {
            fetch(groups.subList(0, Math.min(groups.size(), MOST_GROUPS)));
        }
    }

    /** Removes and returns the prefetched rows of a lookup, or returns null if the database must be asked. */
    @Nullable
    List<@Nullable Object[]> take(Plans.Run run, Bind statement) {
        List<@Nullable Object[]> rows = answers.isEmpty() ? null : answers.remove(statement);
        return rows != null && commits == engine.commits() && isUnchangedLookup(run) ? rows : null;
    }

    void clear() {
        answers.clear();
        commits = engine.commits();
    }

    private void fetch(List<Group> groups) throws SQLException {
        List<Bind> queries = new ArrayList<>();
        List<List<Type>> columns = new ArrayList<>();
        for (Group group : groups) {
            boolean merges = group.lookups().size() > 1;
            queries.add(
                    merges
                            ? Objects.requireNonNull(engine.links.merged).query(group.lookups())
                            : group.lookups().get(0));
            List<Type> types = new ArrayList<>(group.plan().types());
            if (merges) {
                types.add(Type.BIGINT);
            }
            columns.add(types);
        }
        Iterator<List<@Nullable Object[]>> results =
                writes.link().together(queries, columns).iterator();
        for (Group group : groups) {
            int width = group.plan().types().size();
            group.lookups().forEach(lookup -> answers.put(lookup, List.of()));
            for (@Nullable Object[] row : results.next()) {
                int run = row.length > width && row[width] instanceof Long number ? number.intValue() : 0;
                answers.put(group.lookups().get(run), Collections.singletonList(Arrays.copyOf(row, width)));
            }
        }
    }

    /** Whether a lookup is cheap and has at most one row. Merging would lose the order of several rows. */
    private static boolean isSmall(Bound bound) {
        return bound.rows() <= 1 && bound.steps() <= MOST_STEPS;
    }

    private boolean isUnchangedLookup(Plans.Run run) {
        Stored.Key key =
                run.plan().reads().size() == 1 ? run.key(run.plan().reads().get(0)) : null;
        return key != null && writes.has(key) == null;
    }
}
