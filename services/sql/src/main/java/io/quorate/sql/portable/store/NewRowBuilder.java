package io.quorate.sql.portable.store;

import io.quorate.jdbc.protocol.ConnectionTimeZone;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.translate.StatementCompilation;
import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.plan.CostBound;
import io.quorate.sql.portable.translate.plan.QueryPlan;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.syntax.SchemaExpression;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Builds the new rows of a table: it fills in defaults and computed columns, converts each value to its column's type,
 * and tests NOT NULL, the size limits and the CHECK constraints.
 */
final class NewRowBuilder {
    /** A placeholder in a row for a value that the column's default must supply. */
    static final Object DEFAULT = new Object();

    private final TransactionReader reader;
    private final StoredTable table;
    private final List<ColumnDefinition> fields;

    NewRowBuilder(TransactionReader reader, StoredTable table) {
        this.reader = reader;
        this.table = table;
        this.fields = table.table.fields();
    }

    /** Refuses a table whose defaults, computed columns or checks use something that the dialect lacks. */
    static void requireSupported(StoredTable table, StatementContext context) {
        List<ColumnDefinition> fields = table.table.fields();
        StatementCompilation compilation = new StatementCompilation(table.schema, List.of(), context.forChecking());
        @Nullable Object[] nulls = new Object[fields.size()];
        for (ColumnDefinition field : fields) {
            if (field.formula() != null) {
                compilation.value(field.formula().value(), field, fields, nulls, new ArrayList<>());
            }
        }
        for (ConstraintOrIndex.Check check : table.table.rules(ConstraintOrIndex.Check.class)) {
            compilation.value(check.condition().value(), null, fields, nulls, new ArrayList<>());
        }
    }

    @Nullable
    Object[] blank() {
        @Nullable Object[] row = new Object[table.types.size()];
        Arrays.fill(row, DEFAULT);
        return row;
    }

    /**
     * Completes a row in place.
     *
     * @param checks false for a row that was accepted before, as in a restore. It then skips the CHECK constraints,
     *     and keeps the computed values that the row has.
     */
    @Nullable
    Object[] finish(@Nullable Object[] row, boolean checks) {
        BitSet uncomputed = new BitSet(0);
        for (int i = 0; i < fields.size(); i++) {
            ColumnDefinition field = fields.get(i);
            if (!field.isComputed()) {
                row[i] = converted(field, DEFAULT.equals(row[i]) ? defaultOf(field) : row[i]);
            } else if (checks || DEFAULT.equals(row[i])) {
                row[i] = null;
                uncomputed.set(i);
            }
        }
        if (!table.isKeyed() && DEFAULT.equals(row[fields.size()])) {
            row[fields.size()] = reader.engine.nextRow();
        }
        for (int i = 0; i < fields.size(); i++) {
            ColumnDefinition field = fields.get(i);
            if (uncomputed.get(i)) {
                row[i] = converted(field, evaluate(Objects.requireNonNull(field.formula()), field, row));
            }
            if (row[i] == null && !field.nullable()) {
                throw new SqlError(
                        "23502", "The column " + field.name() + " of " + table.table.name() + " cannot be NULL.");
            }
        }
        table.requireFits(row);
        reader.onMade(table, row);
        for (ConstraintOrIndex.Check check : checks ? table.checks : List.<ConstraintOrIndex.Check>of()) {
            if (Boolean.FALSE.equals(evaluate(check.condition(), null, row))) {
                throw new SqlError(
                        "23513", "A row of " + table.table.name() + " fails the check " + check.name() + ".");
            }
        }
        return row;
    }

    /** Evaluates terms that read no table. All that are not constants are evaluated in one query. */
    static List<@Nullable Object> values(
            TransactionReader reader,
            StatementCompilation compilation,
            List<TypedTerm> terms,
            List<CostBound.Estimate> work) {
        List<TypedTerm> open =
                terms.stream().filter(term -> term.constant() == null).toList();
        List<@Nullable Object> computed = new ArrayList<>();
        if (!open.isEmpty()) {
            QueryPlan plan = compilation.values(open, work);
            reader.run(
                    new PlanCache.PlanWithArguments(plan, null),
                    held -> computed.addAll(Arrays.asList(TransactionReader.read(plan.types(), held))));
        }
        Iterator<@Nullable Object> next = computed.iterator();
        List<@Nullable Object> values = new ArrayList<>();
        terms.forEach(term -> values.add(
                term.constant() == null ? next.next() : term.constant().value()));
        return values;
    }

    private @Nullable Object defaultOf(ColumnDefinition field) {
        if (field.identity() != null) {
            return reader.context.draws().next(DatabaseSchema.counter(table.table.name(), field.name()));
        }
        return field.formula() == null ? null : evaluate(field.formula(), field, new Object[0]);
    }

    private @Nullable Object evaluate(
            SchemaExpression formula, @Nullable ColumnDefinition target, @Nullable Object[] row) {
        reader.context.spend(formula.text().length() / StatementContext.BYTES_PER_STEP);
        StatementCompilation compilation =
                new StatementCompilation(table.schema, List.of(), reader.context, semanticsFor(target));
        List<CostBound.Estimate> work = new ArrayList<>();
        TypedTerm term = compilation.value(formula.value(), target, row.length == 0 ? List.of() : fields, row, work);
        return values(reader, compilation, List.of(term), work).get(0);
    }

    private @Nullable Object converted(ColumnDefinition field, @Nullable Object value) {
        try {
            return PortableConversions.to(field.type(), value, semanticsFor(field));
        } catch (SqlError e) {
            throw new SqlError(
                    e.failure().state(),
                    "Column " + field.name() + " of " + table.table.name() + ": " + e.getMessage());
        }
    }

    /** A computed column follows from its row alone, so it is computed in UTC. */
    private StatementSemantics semanticsFor(@Nullable ColumnDefinition target) {
        StatementSemantics semantics = reader.context.semantics();
        return target != null && target.isComputed() ? semantics.in(ConnectionTimeZone.UTC) : semantics;
    }
}
