package io.quorate.sql.portable.store;

import io.quorate.sql.engine.StatementMemory;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.translate.StatementCompilation;
import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.TableIndexes;
import io.quorate.sql.portable.translate.plan.CostBound;
import io.quorate.sql.portable.translate.plan.QueryPlan;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.syntax.AllowedFunctions;
import io.quorate.sql.syntax.DataStatement;
import io.quorate.sql.syntax.DataStatementParser;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.QueryBody;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Executes an INSERT, UPDATE, DELETE or MERGE. The engine never sees the statement itself. This class queries for the
 * affected rows, in an order that depends only on their values, builds the new rows, and hands them to
 * {@link ConstraintEnforcer}. Every replica therefore draws the same values for the same rows, and meets the same error first.
 */
final class ChangeExecutor {
    private final TransactionReader reader;
    private final DatabaseSchema schema;
    private final StoredTable table;
    private final List<@Nullable Object> parameters;
    private final NewRowBuilder maker;

    /**
     * Set only when the statement is being described and not run. That one compilation then sees all its parts, and
     * learns the types of its parameters.
     */
    private final @Nullable StatementCompilation describing;

    ChangeExecutor(
            TransactionReader reader,
            DatabaseSchema schema,
            String table,
            List<@Nullable Object> parameters,
            @Nullable StatementCompilation describing) {
        this.reader = reader;
        this.schema = schema;
        this.table = reader.engine.table(schema.table(table).name());
        this.parameters = parameters;
        this.maker = new NewRowBuilder(reader, this.table);
        this.describing = describing;
    }

    /** Applies a statement, and gives the rows that it changed itself. */
    List<ConstraintEnforcer.RowChange> apply(DataStatement.Change statement) {
        if (statement instanceof DataStatement.Upsert upsert) {
            return upsert(upsert);
        }
        List<ConstraintEnforcer.RowChange> changes = new ArrayList<>();
        if (statement instanceof DataStatement.Insert insert) {
            given(insert.columns(), insert.rows())
                    .forEach(row -> changes.add(new ConstraintEnforcer.RowChange(null, maker.finish(row, true))));
        } else if (statement instanceof DataStatement.Update update) {
            update(update, changes);
        } else if (statement instanceof DataStatement.Delete delete) {
            run(
                    plan(
                            delete,
                            compilation -> compilation.rows(
                                    table.table, delete.alias(), delete.where(), List.of(), List.of())),
                    held -> changes.add(new ConstraintEnforcer.RowChange(reader.kept(table.types, held), null)));
        } else {
            throw DialectErrors.unsupported("MERGE with USING");
        }
        new ConstraintEnforcer(reader).apply(table, changes);
        return changes;
    }

    private void update(DataStatement.Update update, List<ConstraintEnforcer.RowChange> changes) {
        List<String> columns = new ArrayList<>();
        List<Expression> own = new ArrayList<>();
        List<Expression> asked = new ArrayList<>();
        List<ColumnDefinition> askedTargets = new ArrayList<>();
        // The database is asked only for what may depend on the row.
        for (DataStatement.Assignment assignment : update.assignments()) {
            ColumnDefinition field = table.table.fields().get(table.place(assignment.column()));
            requireSettable(field, assignment.value());
            columns.add(field.name());
            own.add(isOwn(assignment.value()) ? assignment.value() : DataStatementParser.DEFAULT);
            if (!isOwn(assignment.value())) {
                asked.add(assignment.value());
                askedTargets.add(field);
            }
        }
        List<ColumnDefinition> targets = targets(columns);
        PlanCache.PlanWithArguments run = plan(
                update,
                compilation -> compilation.rows(table.table, update.alias(), update.where(), asked, askedTargets));
        List<@Nullable Object[]> found = new ArrayList<>();
        run(run, held -> found.add(reader.kept(run.plan().types(), held)));
        if (describing != null) {
            evaluate(own, targets);
        }
        for (@Nullable Object[] both : found) {
            @Nullable Object[] old = Arrays.copyOf(both, table.types.size());
            @Nullable Object[] row = placed(old.clone(), targets, evaluate(own, targets));
            placed(row, askedTargets, Arrays.asList(both).subList(old.length, both.length));
            changes.add(new ConstraintEnforcer.RowChange(old, maker.finish(row, true)));
        }
    }

    /** Applies MERGE with KEY one row at a time, since a later row may replace an earlier one. */
    private List<ConstraintEnforcer.RowChange> upsert(DataStatement.Upsert upsert) {
        List<String> names = upsert.key().isEmpty()
                ? table.table
                        .primaryKey()
                        .orElseThrow(() -> SqlError.invalid("MERGE needs KEY, since the table has no primary key."))
                        .columns()
                : upsert.key();
        if (TableIndexes.unique(table.table).stream()
                .noneMatch(index -> Set.copyOf(index.columns()).equals(Set.copyOf(names)))) {
            throw DialectErrors.unsupported("MERGE on a KEY that is not unique");
        }
        int[] key = table.places(names);
        List<ConstraintEnforcer.RowChange> changes = new ArrayList<>();
        for (@Nullable Object[] row : given(upsert.columns(), upsert.rows())) {
            for (int place : key) {
                ColumnDefinition field = table.table.fields().get(place);
                if (row[place] == null || NewRowBuilder.DEFAULT.equals(row[place])) {
                    throw new SqlError("23502", "MERGE needs a value for its key " + field.name() + ".");
                }
                row[place] = PortableConversions.to(field.type(), row[place], reader.context.semantics());
            }
            List<@Nullable Object[]> found = reader.find(table, key, table.held(row, key));
            @Nullable Object[] old = found.isEmpty() ? null : found.get(0);
            for (int i = 0; old != null && i < row.length; i++) {
                boolean listed = i < table.table.fields().size()
                        && (upsert.columns().isEmpty()
                                || upsert.columns()
                                        .contains(table.table.fields().get(i).name()));
                row[i] = listed ? row[i] : old[i];
            }
            ConstraintEnforcer.RowChange change = new ConstraintEnforcer.RowChange(old, maker.finish(row, true));
            new ConstraintEnforcer(reader).apply(table, List.of(change));
            changes.add(change);
        }
        return changes;
    }

    /**
     * The rows that an INSERT or MERGE supplies, with {@link NewRowBuilder#DEFAULT} in each column for which they have no
     * value.
     */
    private List<@Nullable Object[]> given(List<String> listed, QueryExpression query) {
        List<ColumnDefinition> targets = listed.isEmpty() ? table.table.fields() : targets(listed);
        List<@Nullable Object[]> rows = new ArrayList<>();
        if (query.isOnlyBody() && query.body() instanceof QueryBody.Values values) {
            for (Expression.Row row : values.rows()) {
                reader.context.memory().hold(StatementMemory.COLUMN_BYTES * table.types.size());
                boolean allDefaults = listed.isEmpty() && row.values().isEmpty();
                requireWidth(allDefaults ? targets.size() : row.values().size(), targets);
                for (int i = 0; i < row.values().size(); i++) {
                    requireSettable(targets.get(i), row.values().get(i));
                }
                rows.add(placed(maker.blank(), targets, evaluate(row.values(), targets)));
            }
            return describing == null ? rows : List.of();
        }
        targets.forEach(field -> requireSettable(field, null));
        List<Expression> drawn = new ArrayList<>(Collections.nCopies(targets.size(), DataStatementParser.DEFAULT));
        QueryPlan plan = compilation().query(withoutDraws(query, drawn), 0);
        requireWidth(plan.types().size(), targets);
        List<@Nullable Object[]> found = new ArrayList<>();
        run(new PlanCache.PlanWithArguments(plan, null), held -> {
            reader.context.spend(table.types.size());
            reader.context.memory().hold(StatementMemory.COLUMN_BYTES * table.types.size());
            found.add(reader.kept(plan.types(), held));
        });
        for (@Nullable Object[] selected : found) {
            List<@Nullable Object> values = evaluate(drawn, targets);
            for (int i = 0; i < selected.length; i++) {
                values.set(i, isDraw(drawn.get(i)) ? values.get(i) : selected[i]);
            }
            rows.add(placed(maker.blank(), targets, values));
        }
        return rows;
    }

    /**
     * Moves sequence values and random values from the select list into {@code drawn}, so that the service can draw
     * them for each row in turn.
     */
    private static QueryExpression withoutDraws(QueryExpression query, List<Expression> drawn) {
        if (!(query.body() instanceof QueryBody.Select select)
                || select.distinct()
                || select.items().size() != drawn.size()
                || select.items().stream().anyMatch(QueryBody.Star.class::isInstance)) {
            return query;
        }
        List<QueryBody.Item> items = new ArrayList<>(select.items());
        for (int i = 0; i < items.size(); i++) {
            QueryBody.Output output = (QueryBody.Output) items.get(i);
            if (isDraw(output.value())) {
                drawn.set(i, output.value());
                items.set(i, new QueryBody.Output(new Expression.Word("NULL"), output.label()));
            }
        }
        QueryBody body =
                new QueryBody.Select(false, items, select.from(), select.where(), select.groups(), select.having());
        return new QueryExpression(query.with(), body, query.order(), query.offset(), query.fetch(), false);
    }

    /** Evaluates expressions that read no table. DEFAULT gives {@link NewRowBuilder#DEFAULT}. */
    private List<@Nullable Object> evaluate(List<Expression> expressions, List<ColumnDefinition> targets) {
        reader.context.spend(expressions.size());
        List<@Nullable Object> values = new ArrayList<>(expressions.size());
        List<Integer> open = new ArrayList<>();
        for (Expression expression : expressions) {
            if (expression instanceof Expression.Parameter parameter && describing == null) {
                values.add(parameters.get(parameter.index()));
            } else {
                if (!expression.equals(DataStatementParser.DEFAULT)) {
                    open.add(values.size());
                }
                values.add(NewRowBuilder.DEFAULT);
            }
        }
        if (!open.isEmpty()) {
            StatementCompilation compilation = compilation();
            List<CostBound.Estimate> work = new ArrayList<>();
            List<TypedTerm> terms = open.stream()
                    .map(i -> compilation.value(expressions.get(i), targets.get(i), List.of(), new Object[0], work))
                    .toList();
            List<@Nullable Object> computed =
                    describing == null ? NewRowBuilder.values(reader, compilation, terms, work) : List.of();
            IntStream.range(0, computed.size()).forEach(i -> values.set(open.get(i), computed.get(i)));
        }
        return values;
    }

    private @Nullable Object[] placed(
            @Nullable Object[] row, List<ColumnDefinition> targets, List<@Nullable Object> values) {
        for (int i = 0; i < values.size(); i++) {
            row[table.place(targets.get(i).name())] = values.get(i);
        }
        return row;
    }

    private List<ColumnDefinition> targets(List<String> columns) {
        List<ColumnDefinition> fields = new ArrayList<>(columns.size());
        BitSet set = new BitSet();
        for (int place : table.places(columns)) {
            if (set.get(place)) {
                throw new SqlError("42S21", "A column is set twice.");
            }
            set.set(place);
            fields.add(table.table.fields().get(place));
        }
        return fields;
    }

    private PlanCache.PlanWithArguments plan(
            DataStatement statement, Function<StatementCompilation, QueryPlan> translation) {
        return describing != null
                ? new PlanCache.PlanWithArguments(translation.apply(describing), null)
                : reader.engine.plans.get(
                        statement, reader.statementChars, parameters, 0, schema, reader.context, translation);
    }

    private void run(PlanCache.PlanWithArguments run, Consumer<@Nullable Object[]> rows) {
        if (describing == null) {
            reader.run(run, rows);
        }
    }

    private StatementCompilation compilation() {
        return describing != null ? describing : new StatementCompilation(schema, parameters, reader.context);
    }

    /** Whether a new value cannot depend on the row, so that it is evaluated apart from the query for the rows. */
    private static boolean isOwn(Expression value) {
        return value instanceof Expression.Parameter
                || value instanceof Expression.Text
                || value instanceof Expression.Word
                || isDraw(value);
    }

    private static boolean isDraw(Expression value) {
        return value instanceof Expression.Cast cast
                ? isDraw(cast.value())
                : value instanceof Expression.NextValue
                        || (value instanceof Expression.Call call && AllowedFunctions.isRandom(call.function()));
    }

    private static void requireWidth(int values, List<ColumnDefinition> targets) {
        if (values != targets.size()) {
            throw new SqlError(
                    "21S02",
                    "The number of values, " + values + ", is not that of the columns, " + targets.size() + ".");
        }
    }

    private static void requireSettable(ColumnDefinition field, @Nullable Expression value) {
        if (!DataStatementParser.DEFAULT.equals(value)) {
            field.requireSettable();
        }
    }
}
