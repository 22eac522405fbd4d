package io.quorate.sql.portable;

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
 * Collects the conditions under which a statement divides by zero.
 *
 * <p>An engine must not fail by itself, since its plan would decide which rows it comes to. So it divides by zero to NULL,
 * and the service first asks it whether any of these conditions holds. Each starts as a test of one divisor. The expressions
 * around the division then add when it is reached, and each query around it makes it a test of all its rows.
 *
 * <p>H2 and PostgreSQL work out a division of literals as they plan. So it fails also if no row reaches it, unless a test that
 * needs no row rules it out.
 */
final class ZeroDivisors {
    /** A column, an aggregate or a subquery. */
    private static final Pattern NEEDS_ROWS = Pattern.compile("t\\d+\\.|@|SELECT ");

    /** A term, with the conditions of the divisions in it. */
    record Part(Term term, List<String> conditions) {}

    private final Compilation compilation;
    private final List<String> pending = new ArrayList<>();
    private final Set<String> ofLiterals = new HashSet<>();
    private final Map<String, String> flags = new HashMap<>();

    ZeroDivisors(Compilation compilation) {
        this.compilation = compilation;
    }

    /** Notes a division. NULL divided by zero is NULL. */
    void divides(Term dividend, Term divisor, boolean hasParameters) {
        if (compilation.isCorrected()
                && (divisor.constant() == null || isZero(divisor.constant().value()))) {
            String condition = "(" + divisor.sql() + " = 0 AND " + dividend.sql() + " IS NOT NULL)";
            add(condition);
            if (!hasParameters && !NEEDS_ROWS.matcher(condition).find()) {
                ofLiterals.add(condition);
            }
        }
    }

    /** Translates a term, and leaves it to the caller to add its conditions again. */
    Part apart(Supplier<Term> translation) {
        int mark = mark();
        Term term = translation.get();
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

    /** Takes the conditions that a query is to seek in its rows, and leaves those that hold without any. */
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
     * Adds that a query has a row. The text is what follows its list. HSQLDB would run an EXISTS again for each row outside, and
     * would hold all the rows of an IN.
     */
    void addIfAnyRow(String from) {
        add("((SELECT COUNT(*)" + from + ") > 0)");
    }

    /** Adds that a query has a group. An engine holds the groups in any case, and the bound allows for that. */
    void addIfAnyGroup(String from) {
        add("(1 IN (SELECT 1" + from + "))");
    }

    /** Notes that a column of a subquery in FROM comes of a division by zero in the rows where another is 1. */
    void flag(Term column, Term flag) {
        flags.put(column.sql(), "(" + flag.sql() + " = 1)");
    }

    /** Notes that an expression uses a column, and so reaches the divisions that make it. */
    Term read(Term column) {
        String flag = flags.get(column.sql());
        if (flag != null) {
            add(flag);
        }
        return column;
    }

    /** A column that is 1 in the rows that meet any of these conditions. */
    static Term asFlag(List<String> conditions) {
        return Term.cast("CASE WHEN " + either(conditions) + " THEN 1 ELSE 0 END", Type.INTEGER);
    }

    /** Translates a term that is reached only where a test holds. */
    Term where(Supplier<String> test, Supplier<Term> translation) {
        Part part = apart(translation);
        addWhere(test, part.conditions());
        return part.term();
    }

    static String either(List<String> conditions) {
        return "(" + Relation.join(conditions.stream(), " OR ") + ")";
    }

    private void add(String condition) {
        pending.add(compilation.charged(Term.of(condition, Type.BOOLEAN)).sql());
        compilation
                .context
                .memory()
                .requireRoom(pending.stream().mapToDouble(String::length).sum());
        compilation.context.spend(pending.size());
    }

    private static boolean isZero(@Nullable Object value) {
        return value instanceof Number && Conversions.decimal(value).signum() == 0;
    }
}
