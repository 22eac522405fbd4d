package io.quorate.sql.portable.translate;

import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.portable.translate.plan.CostBound;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The columns that the expressions of one SELECT can name. A name that is not found here is looked up in the enclosing
 * query.
 *
 * <p>As those expressions are translated, it also collects what the cost bound needs to know of them: their subqueries,
 * their equalities and their work on texts.
 */
final class ColumnScope {
    /**
     * A column in scope. The qualifier is null for a column that USING or NATURAL has merged. The originals of such a
     * column are hidden, and can be named only with their qualifier.
     */
    record Entry(@Nullable String qualifier, String name, TypedTerm term, boolean hidden) {}

    /** The cost of a subquery within an expression. A correlated one is charged again for each row. */
    record Inner(CostBound.Estimate estimate, boolean correlated) {}

    /**
     * One of the conditions, joined by AND, that every row must meet.
     *
     * @param sides its two sides if it is an equality, and otherwise empty
     * @param divides whether it might divide by zero
     */
    record Conjunct(String sql, List<TypedTerm> sides, boolean divides) {
        /** Joins the conjuncts that cannot divide by zero. The result is empty if there are none. */
        static String withoutDivisions(List<Conjunct> conjuncts) {
            return TranslatedQuery.join(
                    conjuncts.stream().filter(conjunct -> !conjunct.divides()).map(Conjunct::sql), " AND ");
        }
    }

    private static final int COMPARISONS_PER_STEP = 128;

    /** A character takes two bytes, and an engine copies a text as it makes it. */
    private static final int BYTES_PER_MADE_CHAR = 4;

    final TableNameScope scope;
    final List<Entry> entries = new ArrayList<>();
    final List<String> aliases = new ArrayList<>();
    final List<Inner> subqueries = new ArrayList<>();
    final List<Conjunct> conjuncts = new ArrayList<>();

    /** The conjuncts that say that two terms are equal, each both ways round. */
    final List<List<TypedTerm>> equalities = new ArrayList<>();

    /** The character comparisons that each search in a text may take for one row. */
    final List<CostBound.Figure> searches = new ArrayList<>();

    /** The length of each text that is computed for one row. */
    final List<CostBound.Figure> texts = new ArrayList<>();

    /** Whether a subquery in the select list, HAVING or ORDER BY has named this query's columns. */
    boolean namedAfterGrouping;

    /** Collects the aggregates. It is null while a clause is being translated in which none may stand. */
    @Nullable
    GroupByTranslator grouping;

    private final @Nullable ColumnScope outer;

    ColumnScope(TableNameScope scope, @Nullable ColumnScope outer) {
        this.scope = scope;
        this.outer = outer;
    }

    /** An empty frame that sees the same outer columns. */
    ColumnScope beside() {
        return new ColumnScope(scope, outer);
    }

    TypedTerm column(@Nullable String qualifier, String name) {
        TypedTerm found = null;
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

    /** Whether some SQL names a column of this query's own tables. */
    boolean isUsedBy(String sql) {
        return aliases.stream().anyMatch(alias -> sql.contains(alias + "."));
    }

    /** Whether some SQL names a column of an enclosing query. */
    boolean isOuterUsedBy(String sql) {
        return outer != null && (outer.isUsedBy(sql) || outer.isOuterUsedBy(sql));
    }

    /** The bound of a query that evaluates its expressions once, and returns this many rows. */
    CostBound once(CostBound.Sizes sizes, int rows) {
        CostBound cost = cost(sizes, 1, 1);
        return new CostBound(rows, cost.steps(), cost.bytes());
    }

    /**
     * The cost of evaluating the text functions and subqueries for this many rows. Visiting the rows is not included.
     */
    CostBound cost(CostBound.Sizes sizes, double rows, int visitsPerStep) {
        double steps = 0;
        double bytes = 0;
        for (CostBound.Figure search : searches) {
            steps += rows * search.of(sizes) / COMPARISONS_PER_STEP;
        }
        double held = 0;
        for (CostBound.Figure text : texts) {
            double length = text.of(sizes);
            held += rows * length / StatementContext.BYTES_PER_STEP;
            bytes += length * BYTES_PER_MADE_CHAR;
        }
        // Work is normally discounted because a bound is a worst case. But the texts may all be held at once, so an
        // amount too large to fit gets no discount.
        steps += held > StatementContext.STATEMENT_STEPS ? held : held / visitsPerStep;
        for (Inner inner : subqueries) {
            CostBound bound = inner.estimate().of(sizes);
            steps += bound.steps() * (inner.correlated() ? rows : 1);
            bytes += bound.bytes();
        }
        return new CostBound(rows, steps, bytes);
    }

    /** How many columns are in scope, including those of enclosing queries. */
    int width() {
        return entries.size() + (outer == null ? 0 : outer.width());
    }

    boolean isNested() {
        return outer != null;
    }

    /** Whether an expression here is evaluated exactly once, because there is no table and no enclosing query. */
    boolean isSingle() {
        return aliases.isEmpty() && outer == null;
    }
}
