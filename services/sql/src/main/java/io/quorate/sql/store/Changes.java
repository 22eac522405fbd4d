package io.quorate.sql.store;

import io.quorate.sql.engine.Context;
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
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out the rows that an INSERT, UPDATE, DELETE or MERGE changes, in an order that their values fix. */
final class Changes {
    private final Reader reader;
    private final Schema schema;
    private final Stored table;
    private final List<@Nullable Object> parameters;
    private final RowMaker maker;

    /** While a statement is only described, the one compilation that sees all of it. Nothing is then run. */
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
                    compilation().rows(table.table, delete.alias(), delete.where(), List.of(), List.of()),
                    held -> changes.add(new Integrity.Change(reader.kept(table, held), null)));
        } else {
            throw Refusal.of("MERGE with USING");
        }
        new Integrity(reader).apply(table, changes);
        return changes;
    }

    private void update(Statement.Update update, List<Integrity.Change> changes) {
        List<Field> targets = targets(
                update.assignments().stream().map(Statement.Assignment::column).toList());
        List<Expression> values =
                update.assignments().stream().map(Statement.Assignment::value).toList();
        // The database is asked only for what may depend on the row.
        List<Integer> asked = IntStream.range(0, values.size())
                .filter(i -> !isOwn(values.get(i)))
                .boxed()
                .toList();
        Plan plan = compilation()
                .rows(
                        table.table,
                        update.alias(),
                        update.where(),
                        asked.stream().map(values::get).toList(),
                        asked.stream().map(targets::get).toList());
        IntStream.range(0, values.size()).forEach(i -> requireSettable(targets.get(i), values.get(i)));
        List<@Nullable Object[]> found = new ArrayList<>();
        run(plan, held -> {
            reader.kept(table, held);
            found.add(Reader.read(plan.types(), held));
        });
        if (describing != null) {
            evaluate(
                    values.stream()
                            .map(value -> isOwn(value) ? value : StatementParser.DEFAULT)
                            .toList(),
                    targets);
        }
        for (@Nullable Object[] both : found) {
            @Nullable Object[] old = Arrays.copyOf(both, table.types.size());
            @Nullable Object[] row = old.clone();
            List<@Nullable Object> own = evaluate(
                    values.stream()
                            .map(value -> isOwn(value) ? value : StatementParser.DEFAULT)
                            .toList(),
                    targets);
            for (int i = 0; i < values.size(); i++) {
                row[table.place(targets.get(i).name())] =
                        asked.contains(i) ? both[old.length + asked.indexOf(i)] : own.get(i);
            }
            changes.add(new Integrity.Change(old, maker.finish(row, true)));
        }
    }

    /** Row by row, since a later one may replace an earlier. */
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
                row[place] = Conversions.to(field.type(), row[place]);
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

    /** The rows after INSERT, with {@link RowMaker#DEFAULT} wherever they give nothing. */
    private List<@Nullable Object[]> given(List<String> listed, Query query) {
        List<Field> targets = targets(listed.isEmpty() ? table.table.columns() : listed);
        boolean spelt = query.with().isEmpty() && query.order().isEmpty() && !query.isCut();
        List<@Nullable Object[]> rows = new ArrayList<>();
        if (spelt && query.body() instanceof Body.Values values) {
            for (Expression.Row row : values.rows()) {
                boolean allDefaults = listed.isEmpty() && row.values().isEmpty();
                requireWidth(allDefaults ? targets.size() : row.values().size(), targets);
                IntStream.range(0, row.values().size())
                        .forEach(i ->
                                requireSettable(targets.get(i), row.values().get(i)));
                rows.add(placed(targets, evaluate(row.values(), targets)));
            }
            return describing == null ? rows : List.of();
        }
        targets.forEach(field -> requireSettable(field, null));
        List<Expression> drawn = new ArrayList<>(Collections.nCopies(targets.size(), StatementParser.DEFAULT));
        Plan plan = compilation().query(withoutDraws(query, drawn), 0);
        requireWidth(plan.types().size(), targets);
        List<@Nullable Object[]> found = new ArrayList<>();
        run(plan, held -> {
            reader.context.spend(table.types.size() + Stored.bytes(held) / Context.BYTES_PER_STEP);
            found.add(Reader.read(plan.types(), held));
        });
        for (@Nullable Object[] selected : found) {
            List<@Nullable Object> values = evaluate(drawn, targets);
            for (int i = 0; i < selected.length; i++) {
                values.set(i, isDraw(drawn.get(i)) ? values.get(i) : selected[i]);
            }
            rows.add(placed(targets, values));
        }
        return rows;
    }

    /** Takes the draws out of the list of a SELECT, to be made for each row in turn. */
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

    /** The values of expressions on no table, with {@link RowMaker#DEFAULT} for DEFAULT. */
    private List<@Nullable Object> evaluate(List<Expression> expressions, List<Field> targets) {
        Compilation compilation = compilation();
        List<Term> terms = new ArrayList<>();
        List<Bound.Estimate> work = new ArrayList<>();
        for (int i = 0; i < expressions.size(); i++) {
            if (!expressions.get(i).equals(StatementParser.DEFAULT)) {
                terms.add(compilation.value(expressions.get(i), targets.get(i), List.of(), new Object[0], work));
            }
        }
        reader.context.spend(terms.size());
        Iterator<@Nullable Object> next = (describing == null
                        ? RowMaker.values(reader, compilation, terms, work)
                        : Collections.<@Nullable Object>nCopies(terms.size(), null))
                .iterator();
        List<@Nullable Object> values = new ArrayList<>();
        expressions.forEach(
                expression -> values.add(expression.equals(StatementParser.DEFAULT) ? RowMaker.DEFAULT : next.next()));
        return values;
    }

    private @Nullable Object[] placed(List<Field> targets, List<@Nullable Object> values) {
        @Nullable Object[] row = maker.blank();
        for (int i = 0; i < values.size(); i++) {
            row[table.place(targets.get(i).name())] = values.get(i);
        }
        return row;
    }

    private List<Field> targets(List<String> columns) {
        if (Set.copyOf(columns).size() < columns.size()) {
            throw new SqlError("42S21", "A column is set twice.");
        }
        return columns.stream().map(table.table::field).toList();
    }

    private void run(Plan plan, Consumer<@Nullable Object[]> rows) {
        if (describing == null) {
            reader.run(plan, rows);
        }
    }

    private Compilation compilation() {
        return describing != null ? describing : new Compilation(schema, parameters, reader.context);
    }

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
            throw new SqlError("21S02", "There are " + values + " values for " + targets.size() + " columns.");
        }
    }

    private static void requireSettable(Field field, @Nullable Expression value) {
        if (!StatementParser.DEFAULT.equals(value)) {
            field.requireSettable();
        }
    }
}
