package io.quorate.sql.portable.translate;

import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Collects the SQL conditions under which a statement divides by zero.
 *
 * <p>An engine must not raise that error itself, because its plan decides which rows it evaluates, so replicas would
 * disagree. A division by zero therefore gives NULL in the engine, and the service first asks whether any of these
 * conditions holds. Each condition starts as a test of one divisor. The enclosing expressions add when the division is
 * reached, and each enclosing query turns it into a test of all its rows.
 *
 * <p>Plain H2 and PostgreSQL evaluate a division of literals while they plan. Such a division therefore fails even if
 * no row reaches it, unless a test that needs no row rules it out.
 */
final class ZeroDivisorConditions {
    /** Matches SQL that contains a column, an aggregate or a subquery. */
    private static final Pattern NEEDS_ROWS = Pattern.compile("t\\d+\\.|@|SELECT ");

    /** A term, with the conditions of the divisions in it. */
    record Part(TypedTerm term, List<String> conditions) {}

    private final StatementCompilation compilation;
    private final List<String> pending = new ArrayList<>();
    private final Set<String> ofLiterals = new HashSet<>();
    private final Map<String, String> flags = new HashMap<>();

    ZeroDivisorConditions(StatementCompilation compilation) {
        this.compilation = compilation;
    }

    /** Notes a division. NULL divided by zero is NULL. */
    void divides(TypedTerm dividend, TypedTerm divisor, boolean hasParameters) {
        if (compilation.usesCurrentRules()
                && (divisor.constant() == null || isZero(divisor.constant().value()))) {
            String condition = "(" + divisor.sql() + " = 0 AND " + dividend.sql() + " IS NOT NULL)";
            add(condition);
            if (!hasParameters && !NEEDS_ROWS.matcher(condition).find()) {
                ofLiterals.add(condition);
            }
        }
    }

    /**
     * Translates a term, and returns its conditions without recording them. The caller must add them with
     * {@link #addWhere}.
     */
    Part apart(Supplier<TypedTerm> translation) {
        int mark = mark();
        TypedTerm term = translation.get();
        return new Part(term, takeSince(mark));
    }

    int mark() {
        return pending.size();
    }

    List<String> takeSince(int mark) {
        if (mark == pending.size()) {
            return List.of();
        }
        List<String> since = pending.subList(mark, pending.size());
        List<String> taken = List.copyOf(since);
        since.clear();
        return taken;
    }

    /**
     * Removes and returns the conditions since a mark that must be looked for in a query's rows. Those on literals
     * alone stay.
     */
    List<String> takeOfRowsSince(int mark) {
        List<String> since = takeSince(mark);
        since.stream().filter(ofLiterals::contains).forEach(pending::add);
        return since.stream()
                .filter(condition -> !ofLiterals.contains(condition))
                .toList();
    }

    /** Adds the conditions of divisions that are reached only where a test holds. An empty test always does. */
    void addWhere(Supplier<String> test, List<String> conditions) {
        String reached = conditions.isEmpty() ? "" : test.get();
        for (String condition : conditions) {
            boolean isOfLiterals = ofLiterals.contains(condition);
            boolean anyway = reached.isEmpty()
                    || (isOfLiterals && NEEDS_ROWS.matcher(reached).find());
            String whole = anyway ? condition : "(" + reached + " AND " + condition + ")";
            add(whole);
            if (isOfLiterals) {
                ofLiterals.add(whole);
            }
        }
    }

    /**
     * Adds the condition that a query, given from its FROM on, has a row. It is written with COUNT, because HSQLDB
     * would run an EXISTS again for each outer row, and would hold all the rows of an IN.
     */
    void addIfAnyRow(String from) {
        add("((SELECT COUNT(*)" + from + ") > 0)");
    }

    /**
     * Adds the condition that a grouped query has a group. IN will do here, since an engine holds the groups in any
     * case and the bound allows for that.
     */
    void addIfAnyGroup(String from) {
        add("(1 IN (SELECT 1" + from + "))");
    }

    /** Notes that a column of a subquery in FROM divides by zero in the rows where the flag column is 1. */
    void flag(TypedTerm column, TypedTerm flag) {
        flags.put(column.sql(), "(" + flag.sql() + " = 1)");
    }

    /** Notes that an expression uses a column, and so reaches the divisions that make it. */
    TypedTerm read(TypedTerm column) {
        String flag = flags.get(column.sql());
        if (flag != null) {
            add(flag);
        }
        return column;
    }

    /** A column that is 1 in the rows that meet any of these conditions. */
    static TypedTerm asFlag(List<String> conditions) {
        return TypedTerm.cast("CASE WHEN " + either(conditions) + " THEN 1 ELSE 0 END", PortableType.INTEGER);
    }

    /** Translates a term that is reached only where a test holds. */
    TypedTerm where(Supplier<String> test, Supplier<TypedTerm> translation) {
        Part part = apart(translation);
        addWhere(test, part.conditions());
        return part.term();
    }

    static String either(List<String> conditions) {
        return "(" + TranslatedQuery.join(conditions.stream(), " OR ") + ")";
    }

    private void add(String condition) {
        pending.add(compilation
                .charged(TypedTerm.of(condition, PortableType.BOOLEAN))
                .sql());
        compilation
                .context
                .memory()
                .requireRoom(pending.stream().mapToDouble(String::length).sum());
        compilation.context.spend(pending.size());
    }

    private static boolean isZero(@Nullable Object value) {
        return value instanceof Number && PortableConversions.decimal(value).signum() == 0;
    }
}
