package io.quorate.sql.portable;

import io.quorate.sql.engine.Context;
import io.quorate.sql.schema.Scope;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The columns that an expression can name, and what its query notes about the expressions in it. */
final class Frame {
    /** A column. The qualifier is null for one that a join has merged, and a hidden one needs its qualifier. */
    record Entry(@Nullable String qualifier, String name, Term term, boolean hidden) {}

    /** A query within an expression. */
    record Inner(Bound.Estimate estimate, boolean correlated) {}

    /**
     * A part of a condition that every row meets.
     *
     * @param sides those of an equality, and otherwise empty
     * @param divides whether it might divide by zero
     */
    record Conjunct(String sql, List<Term> sides, boolean divides) {
        /** The condition that those make which cannot divide by zero. It is empty if there are none. */
        static String withoutDivisions(List<Conjunct> conjuncts) {
            return Relation.join(
                    conjuncts.stream().filter(conjunct -> !conjunct.divides()).map(Conjunct::sql), " AND ");
        }
    }

    private static final int COMPARISONS_PER_STEP = 128;

    /** A character takes two bytes, and an engine copies a text as it makes it. */
    private static final int BYTES_PER_MADE_CHAR = 4;

    final Scope scope;
    final List<Entry> entries = new ArrayList<>();
    final List<String> aliases = new ArrayList<>();
    final List<Inner> subqueries = new ArrayList<>();
    final List<Conjunct> conjuncts = new ArrayList<>();

    /** The conjuncts that say that two terms are equal, each both ways round. */
    final List<List<Term>> equalities = new ArrayList<>();

    /** For each row: the comparisons that searching in texts may take, and the characters of the texts that are made. */
    final List<Bound.Figure> searches = new ArrayList<>();

    final List<Bound.Figure> texts = new ArrayList<>();

    /** Whether a subquery that stands where aggregates may has named this query's columns. */
    boolean namedAfterGrouping;

    /** Where aggregates may stand, what collects them. */
    @Nullable
    Grouping grouping;

    private final @Nullable Frame outer;

    Frame(Scope scope, @Nullable Frame outer) {
        this.scope = scope;
        this.outer = outer;
    }

    /** An empty frame that sees the same outer columns. */
    Frame beside() {
        return new Frame(scope, outer);
    }

    Term column(@Nullable String qualifier, String name) {
        Term found = null;
        for (Entry entry : entries) {
            if (entry.name().equals(name)
                    && (qualifier == null ? !entry.hidden() : qualifier.equals(entry.qualifier()))) {
                if (found != null) {
                    throw new SqlError("42702", "The column name " + name + " is ambiguous.");
                }
                found = entry.term();
            }
        }
        if (found == null && outer == null) {
            throw new SqlError(
                    "42S22", "There is no column " + (qualifier == null ? "" : qualifier + ".") + name + " here.");
        }
        return found != null ? found : Objects.requireNonNull(outer).column(qualifier, name);
    }

    /** Whether a text uses this query's own tables. */
    boolean isUsedBy(String sql) {
        return aliases.stream().anyMatch(alias -> sql.contains(alias + "."));
    }

    /** Whether a text uses the tables of a query around this one. */
    boolean isOuterUsedBy(String sql) {
        return outer != null && (outer.isUsedBy(sql) || outer.isOuterUsedBy(sql));
    }

    /** The bound of a query that works out its expressions once, and has so many rows. */
    Bound once(Bound.Sizes sizes, int rows) {
        Bound cost = cost(sizes, 1, 1);
        return new Bound(rows, cost.steps(), cost.bytes());
    }

    /** What its expressions cost beyond a glance at each of so many rows. */
    Bound cost(Bound.Sizes sizes, double rows, int visitsPerStep) {
        double steps = 0;
        double bytes = 0;
        for (Bound.Figure search : searches) {
            steps += rows * search.of(sizes) / COMPARISONS_PER_STEP;
        }
        double held = 0;
        for (Bound.Figure text : texts) {
            double length = text.of(sizes);
            held += rows * length / Context.BYTES_PER_STEP;
            bytes += length * BYTES_PER_MADE_CHAR;
        }
        // The texts may all be held at once, so what would not fit gets no allowance for being a worst case.
        steps += held > Context.STATEMENT_STEPS ? held : held / visitsPerStep;
        for (Inner inner : subqueries) {
            Bound bound = inner.estimate().of(sizes);
            steps += bound.steps() * (inner.correlated() ? rows : 1);
            bytes += bound.bytes();
        }
        return new Bound(rows, steps, bytes);
    }

    /** How many columns are in sight. */
    int width() {
        return entries.size() + (outer == null ? 0 : outer.width());
    }

    boolean isNested() {
        return outer != null;
    }

    /** Whether an expression here is worked out once, and not for each of some rows. */
    boolean isSingle() {
        return aliases.isEmpty() && outer == null;
    }
}
