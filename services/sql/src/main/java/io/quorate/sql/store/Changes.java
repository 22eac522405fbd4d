package io.quorate.sql.store;

import io.quorate.sql.engine.WorkingMemory;
import io.quorate.sql.portable.Bound;
import io.quorate.sql.portable.Compilation;
import io.quorate.sql.portable.Conversions;
import io.quorate.sql.portable.Indexes;
import io.quorate.sql.portable.Plan;
import io.quorate.sql.portable.Refusal;
import io.quorate.sql.portable.Term;
import io.quorate.sql.schema.Field;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.syntax.Body;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.Functions;
import io.quorate.sql.syntax.Query;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.Statement;
import io.quorate.sql.syntax.StatementParser;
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
 * {@link Integrity}. Every replica therefore draws the same values for the same rows, and meets the same error first.
 */
final class Changes {
    private final Reader reader;
    private final Schema schema;
    private final Stored table;
    private final List<@Nullable Object> parameters;
    private final RowMaker maker;

    /**
     * Set only when the statement is being described and not run. That one compilation then sees all its parts, and
     * learns the types of its parameters.
     */
    private final @Nullable Compilation describing;

    Changes(
            Reader reader,
            Schema schema,
            String table,
            List<@Nullable Object> parameters,
            @Nullable Compilation describing) {
        this.reader = reader;
        this.schema = schema;
        this.table = reader.engine.table(schema.table(table).name());
        this.parameters = parameters;
        this.maker = new RowMaker(reader, this.table);
        this.describing = describing;
    }

    /** Applies a statement, and gives the rows that it changed itself. */
    List<Integrity.Change> apply(Statement.Change statement) {
        if (statement instanceof Statement.Upsert upsert) {
            return upsert(upsert);
        }
        List<Integrity.Change> changes = new ArrayList<>();
        if (statement instanceof Statement.Insert insert) {
            given(insert.columns(), insert.rows())
                    .forEach(row -> changes.add(new Integrity.Change(null, maker.finish(row, true))));
        } else if (statement instanceof Statement.Update update) {
            update(update, changes);
        } else if (statement instanceof Statement.Delete delete) {
            run(
                    plan(
                            delete,
                            compilation -> compilation.rows(
                                    table.table, delete.alias(), delete.where(), List.of(), List.of())),
                    held -> changes.add(new Integrity.Change(reader.kept(table.types, held), null)));
        } else {
            throw Refusal.of("MERGE with USING");
        }
        new Integrity(reader).apply(table, changes);
        return changes;
    }

    private void update(Statement.Update update, List<Integrity.Change> changes) {
        List<String> columns = new ArrayList<>();
        List<Expression> own = new ArrayList<>();
        List<Expression> asked = new ArrayList<>();
        List<Field> askedTargets = new ArrayList<>();
        // The database is asked only for what may depend on the row.
        for (Statement.Assignment assignment : update.assignments()) {
            Field field = table.table.fields().get(table.place(assignment.column()));
            requireSettable(field, assignment.value());
            columns.add(field.name());
            own.add(isOwn(assignment.value()) ? assignment.value() : StatementParser.DEFAULT);
            if (!isOwn(assignment.value())) {
                asked.add(assignment.value());
                askedTargets.add(field);
            }
        }
        List<Field> targets = targets(columns);
        Plans.Run run = plan(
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
            changes.add(new Integrity.Change(old, maker.finish(row, true)));
        }
    }

    /** Applies MERGE with KEY one row at a time, since a later row may replace an earlier one. */
    private List<Integrity.Change> upsert(Statement.Upsert upsert) {
        List<String> names = upsert.key().isEmpty()
                ? table.table
                        .primaryKey()
                        .orElseThrow(() -> SqlError.invalid("MERGE needs KEY, since the table has no primary key."))
                        .columns()
                : upsert.key();
        if (Indexes.unique(table.table).stream()
                .noneMatch(index -> Set.copyOf(index.columns()).equals(Set.copyOf(names)))) {
            throw Refusal.of("MERGE on a KEY that is not unique");
        }
        int[] key = table.places(names);
        List<Integrity.Change> changes = new ArrayList<>();
        for (@Nullable Object[] row : given(upsert.columns(), upsert.rows())) {
            for (int place : key) {
                Field field = table.table.fields().get(place);
                if (row[place] == null || RowMaker.DEFAULT.equals(row[place])) {
                    throw new SqlError("23502", "MERGE needs a value for its key " + field.name() + ".");
                }
                row[place] = Conversions.to(field.type(), row[place], reader.context.semantics());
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
            Integrity.Change change = new Integrity.Change(old, maker.finish(row, true));
            new Integrity(reader).apply(table, List.of(change));
            changes.add(change);
        }
        return changes;
    }

    /**
     * The rows that an INSERT or MERGE supplies, with {@link RowMaker#DEFAULT} in each column for which they have no
     * value.
     */
    private List<@Nullable Object[]> given(List<String> listed, Query query) {
        List<Field> targets = listed.isEmpty() ? table.table.fields() : targets(listed);
        List<@Nullable Object[]> rows = new ArrayList<>();
        if (query.isOnlyBody() && query.body() instanceof Body.Values values) {
            for (Expression.Row row : values.rows()) {
                reader.context.memory().hold(WorkingMemory.COLUMN_BYTES * table.types.size());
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
        List<Expression> drawn = new ArrayList<>(Collections.nCopies(targets.size(), StatementParser.DEFAULT));
        Plan plan = compilation().query(withoutDraws(query, drawn), 0);
        requireWidth(plan.types().size(), targets);
        List<@Nullable Object[]> found = new ArrayList<>();
        run(new Plans.Run(plan, null), held -> {
            reader.context.spend(table.types.size());
            reader.context.memory().hold(WorkingMemory.COLUMN_BYTES * table.types.size());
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
    private static Query withoutDraws(Query query, List<Expression> drawn) {
        if (!(query.body() instanceof Body.Select select)
                || select.distinct()
                || select.items().size() != drawn.size()
                || select.items().stream().anyMatch(Body.Star.class::isInstance)) {
            return query;
        }
        List<Body.Item> items = new ArrayList<>(select.items());
        for (int i = 0; i < items.size(); i++) {
            Body.Output output = (Body.Output) items.get(i);
            if (isDraw(output.value())) {
                drawn.set(i, output.value());
                items.set(i, new Body.Output(new Expression.Word("NULL"), output.label()));
            }
        }
        Body body = new Body.Select(false, items, select.from(), select.where(), select.groups(), select.having());
        return new Query(query.with(), body, query.order(), query.offset(), query.fetch(), false);
    }

    /** Evaluates expressions that read no table. DEFAULT gives {@link RowMaker#DEFAULT}. */
    private List<@Nullable Object> evaluate(List<Expression> expressions, List<Field> targets) {
        reader.context.spend(expressions.size());
        List<@Nullable Object> values = new ArrayList<>(expressions.size());
        List<Integer> open = new ArrayList<>();
        for (Expression expression : expressions) {
            if (expression instanceof Expression.Parameter parameter && describing == null) {
                values.add(parameters.get(parameter.index()));
            } else {
                if (!expression.equals(StatementParser.DEFAULT)) {
                    open.add(values.size());
                }
                values.add(RowMaker.DEFAULT);
            }
        }
        if (!open.isEmpty()) {
            Compilation compilation = compilation();
            List<Bound.Estimate> work = new ArrayList<>();
            List<Term> terms = open.stream()
                    .map(i -> compilation.value(expressions.get(i), targets.get(i), List.of(), new Object[0], work))
                    .toList();
            List<@Nullable Object> computed =
                    describing == null ? RowMaker.values(reader, compilation, terms, work) : List.of();
            IntStream.range(0, computed.size()).forEach(i -> values.set(open.get(i), computed.get(i)));
        }
        return values;
    }

    private @Nullable Object[] placed(@Nullable Object[] row, List<Field> targets, List<@Nullable Object> values) {
        for (int i = 0; i < values.size(); i++) {
            row[table.place(targets.get(i).name())] = values.get(i);
        }
        return row;
    }

    private List<Field> targets(List<String> columns) {
        List<Field> fields = new ArrayList<>(columns.size());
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

    private Plans.Run plan(Statement statement, Function<Compilation, Plan> translation) {
        return describing != null
                ? new Plans.Run(translation.apply(describing), null)
                : reader.engine.plans.get(
                        statement, reader.statementChars, parameters, 0, schema, reader.context, translation);
    }

    private void run(Plans.Run run, Consumer<@Nullable Object[]> rows) {
        if (describing == null) {
            reader.run(run, rows);
        }
    }

    private Compilation compilation() {
        return describing != null ? describing : new Compilation(schema, parameters, reader.context);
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
                        || (value instanceof Expression.Call call && Functions.isRandom(call.function()));
    }

    private static void requireWidth(int values, List<Field> targets) {
        if (values != targets.size()) {
            throw new SqlError(
                    "21S02",
                    "The number of values, " + values + ", is not that of the columns, " + targets.size() + ".");
        }
    }

    private static void requireSettable(Field field, @Nullable Expression value) {
        if (!StatementParser.DEFAULT.equals(value)) {
            field.requireSettable();
        }
    }
}
