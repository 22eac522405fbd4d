package io.quorate.sql.portable.store;

import io.quorate.sql.portable.store.database.MergedStatements;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.CostBound;
import io.quorate.sql.portable.translate.plan.QueryPlan;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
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
final class LookupPrefetcher {
    private static final int MOST = 256;
    private static final int MOST_STEPS = 8;

    /** Limits the statements in one round trip, since each combination of statements must be prepared separately. */
    private static final int MOST_GROUPS = 12;

    /** Lookups that go as one statement. */
    private record Group(QueryPlan plan, List<SqlWithValues> lookups) {}

    private final PortableEngine engine;
    private final TransactionWrites writes;
    private final Map<SqlWithValues, List<@Nullable Object[]>> answers = new HashMap<>();
    private long commits;

    LookupPrefetcher(PortableEngine engine, TransactionWrites writes) {
        this.engine = engine;
        this.writes = writes;
    }

    void fetch(List<PlanCache.PlanWithArguments> runs, Function<QueryPlan, CostBound> bounds) throws SQLException {
        if (commits != engine.commits()) {
            clear();
        }
        Map<QueryPlan, List<SqlWithValues>> byPlan = new LinkedHashMap<>();
        for (PlanCache.PlanWithArguments run :
                runs.subList(0, Math.min(runs.size(), Math.max(0, MOST - answers.size())))) {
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
            if (lookups.size() >= MergedStatements.LEAST_RUNS) {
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
    List<@Nullable Object[]> take(PlanCache.PlanWithArguments run, SqlWithValues statement) {
        List<@Nullable Object[]> rows = answers.isEmpty() ? null : answers.remove(statement);
        return rows != null && commits == engine.commits() && isUnchangedLookup(run) ? rows : null;
    }

    void clear() {
        answers.clear();
        commits = engine.commits();
    }

    private void fetch(List<Group> groups) throws SQLException {
        List<SqlWithValues> queries = new ArrayList<>();
        List<List<PortableType>> columns = new ArrayList<>();
        for (Group group : groups) {
            boolean merges = group.lookups().size() > 1;
            queries.add(
                    merges
                            ? Objects.requireNonNull(engine.pool.merged).query(group.lookups())
                            : group.lookups().get(0));
            List<PortableType> types = new ArrayList<>(group.plan().types());
            if (merges) {
                types.add(PortableType.BIGINT);
            }
            columns.add(types);
        }
        Iterator<List<@Nullable Object[]>> results =
                writes.databaseConnection().together(queries, columns).iterator();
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
    private static boolean isSmall(CostBound bound) {
        return bound.rows() <= 1 && bound.steps() <= MOST_STEPS;
    }

    private boolean isUnchangedLookup(PlanCache.PlanWithArguments run) {
        StoredTable.Key key =
                run.plan().reads().size() == 1 ? run.key(run.plan().reads().get(0)) : null;
        return key != null && writes.has(key) == null;
    }
}
