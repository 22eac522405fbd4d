package io.quorate.sql.store;

import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Bound;
import io.quorate.sql.portable.Plan;
import io.quorate.sql.portable.Type;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lookups by key that a transaction is known to make, asked for together to save round trips. An answer is used only
 * while nothing has been committed and the transaction has not changed that row, so it is what the database would say.
 */
final class Lookahead {
    private static final int MOST = 256;
    private static final int MOST_STEPS = 8;

    private final PortableEngine engine;
    private final Writes writes;
    private final Map<Bind, List<@Nullable Object[]>> answers = new HashMap<>();
    private long commits;

    Lookahead(PortableEngine engine, Writes writes) {
        this.engine = engine;
        this.writes = writes;
    }

    void fetch(List<Plans.Run> runs, Bound.Sizes sizes) throws SQLException {
        if (commits != engine.commits()) {
            clear();
        }
        Map<Plan, List<Bind>> byPlan = new LinkedHashMap<>();
        for (Plans.Run run : runs.subList(0, Math.min(runs.size(), Math.max(0, MOST - answers.size())))) {
            if (isUnchangedLookup(run)) {
                byPlan.computeIfAbsent(run.plan(), plan -> new ArrayList<>()).add(run.statement());
            }
        }
        for (Map.Entry<Plan, List<Bind>> same : byPlan.entrySet()) {
            List<Bind> rest = same.getValue();
            rest.removeIf(answers::containsKey);
            if (rest.size() >= Merged.LEAST_RUNS && isSmall(same.getKey().bound(sizes))) {
                fetch(same.getKey(), rest);
            }
        }
    }

    /** Gives null if the database must be asked. */
    @Nullable
    List<@Nullable Object[]> take(Plans.Run run, Bind statement) {
        List<@Nullable Object[]> rows = answers.isEmpty() ? null : answers.remove(statement);
        return rows != null && commits == engine.commits() && isUnchangedLookup(run) ? rows : null;
    }

    void clear() {
        answers.clear();
        commits = engine.commits();
    }

    private void fetch(Plan plan, List<Bind> lookups) throws SQLException {
        List<Type> columns = new ArrayList<>(plan.types());
        columns.add(Type.BIGINT);
        List<List<@Nullable Object[]>> results = new ArrayList<>();
        lookups.forEach(each -> results.add(new ArrayList<>(1)));
        int last = plan.types().size();
        writes.link()
                .query(
                        Objects.requireNonNull(engine.links.merged).query(lookups),
                        columns,
                        1,
                        row -> results.get(((Long) Objects.requireNonNull(row[last])).intValue())
                                .add(Arrays.copyOf(row, last)));
        for (int i = 0; i < lookups.size(); i++) {
            answers.put(lookups.get(i), results.get(i));
        }
    }

    /** With more than one row, their order would be lost. */
    private static boolean isSmall(Bound bound) {
        return bound.rows() <= 1 && bound.steps() <= MOST_STEPS;
    }

    private boolean isUnchangedLookup(Plans.Run run) {
        Stored.Key key =
                run.plan().reads().size() == 1 ? run.key(run.plan().reads().get(0)) : null;
        return key != null && writes.has(key) == null;
    }
}
