package io.quorate.sql.h2;

import io.quorate.sql.engine.Semantics;
import io.quorate.sql.h2.Guards.Term;
import io.quorate.sql.h2.Shape.Kind;
import io.quorate.sql.schema.Field;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Scope;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.Body;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.Formula;
import io.quorate.sql.syntax.Query;
import io.quorate.sql.syntax.Source;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Analyses a whole statement before it is translated, to find the {@link Shape} of each value and the {@link Guards}
 * that the values need. It handles queries and changes, and leaves expressions to {@link ExpressionShapes}.
 */
final class StatementShapes {
    final Guards guards;
    final Operations operations;

    /** The shapes of the parameters, or an empty list if their values are not known. */
    final List<Shape> parameters;

    /**
     * The shapes found so far, so that a view or a common table expression is analysed once however often it is named.
     */
    final IdentityHashMap<Expression, Shape> known = new IdentityHashMap<>();

    private final IdentityHashMap<Body, List<Term>> bodies = new IdentityHashMap<>();
    private final IdentityHashMap<Body, Frame> frames = new IdentityHashMap<>();
    private final Map<String, Map<String, Shape>> tables = new HashMap<>();
    private final Map<String, List<Shape>> working = new HashMap<>();
    private int depth;

    /** Whether the statement runs in a zone whose clocks may change. */
    final boolean clocksChange;

    StatementShapes(List<Shape> parameters, Semantics semantics) {
        this.clocksChange = !semantics.zone().isUtc();
        this.guards = new Guards(semantics.corrected());
        this.operations = new Operations(guards);
        this.parameters = parameters;
    }

    /**
     * Turns rows into columns. Extra values in a longer row are ignored, since H2 will refuse rows of different widths.
     */
    static List<List<Term>> byColumn(List<List<Term>> rows) {
        return IntStream.range(0, rows.stream().mapToInt(List::size).min().orElse(0))
                .mapToObj(i -> rows.stream().map(row -> row.get(i)).toList())
                .toList();
    }

    void statement(Statement statement, Schema schema) {
        Scope scope = new Scope(schema);
        if (statement instanceof Statement.Change change) {
            change(change, schema.table(change.table()), scope, new Frame(null));
        } else {
            columns((Query) statement, scope, null);
        }
    }

    /** Analyses a default, a generated column or a check, whose value will be converted to the target kind. */
    void formula(Formula formula, Table table, Kind target, Scope scope) {
        Frame frame = new Frame(null);
        frame.add(table.name(), columnsOf(table));
        Term value = new ExpressionShapes(this, scope, frame).of(formula.value());
        guards.convert(value, target);
        if (target == Kind.TEXT && value.kind() == Kind.BYTES && value.shape().isLongerThan(Shape.SMALL)) {
            guards.add(value, Guards.Guard.COPIED);
        }
    }

    /** The long columns whose length a SELECT must be charged for with each row. */
    Set<String> carriedBy(Body.Select select) {
        Frame frame = frames.get(select);
        return frame == null ? Set.of() : frame.carried;
    }

    /** Whether a query only picks and joins rows, so that making them again costs about what reading them does. */
    boolean isPlain(Query query) {
        Frame frame = frames.get(query.body());
        return query.body() instanceof Body.Select select
                && frame != null
                && !frame.aggregates
                && !select.distinct()
                && !select.from().isEmpty()
                && select.groups().isEmpty()
                && select.having() == null
                && query.order().isEmpty()
                && !query.isCut();
    }

    <T> T deeper(Supplier<T> part) {
        if (++depth > Translator.MAX_DEPTH) {
            throw Translator.tooDeep();
        }
        T result = part.get();
        depth--;
        return result;
    }

    List<Term> columns(Body body, Scope scope, @Nullable Frame outer) {
        List<Term> columns = bodies.get(body);
        if (columns == null) {
            if (frames.size() > QueryTranslator.MAX_SELECTS) {
                throw QueryTranslator.tooManySelects();
            }
            columns = body instanceof Query query
                    ? query(query, scope.inside(query), outer)
                    : deeper(() -> body(body, scope, outer));
            bodies.put(body, columns);
        }
        return columns;
    }

    private void change(Statement.Change change, Table table, Scope scope, Frame frame) {
        ExpressionShapes expressions = new ExpressionShapes(this, scope, frame);
        if (change instanceof Statement.Insert insert) {
            assign(table, insert.columns(), insert.rows(), scope, frame, guards::expect);
        } else if (change instanceof Statement.Upsert upsert) {
            // MERGE compares its keys before the table can guard their conversion.
            assign(table, upsert.columns(), upsert.rows(), scope, frame, guards::convert);
        } else if (change instanceof Statement.Update update) {
            frame.add(update.alias(), columnsOf(table));
            for (Statement.Assignment assignment : update.assignments()) {
                guards.expect(expressions.of(assignment.value()), kindOf(table, assignment.column()));
            }
            expressions.condition(update.where());
        } else if (change instanceof Statement.Delete delete) {
            frame.add(delete.alias(), columnsOf(table));
            expressions.condition(delete.where());
        } else if (change instanceof Statement.Merge merge) {
            enter(merge.source(), scope, frame);
            frame.add(merge.alias(), columnsOf(table));
            expressions.condition(merge.on());
            for (Statement.When when : merge.cases()) {
                expressions.condition(when.condition());
                change(when.action(), table, scope, frame);
            }
        }
    }

    private void assign(
            Table table, List<String> listed, Query rows, Scope scope, Frame frame, BiConsumer<Term, Kind> assign) {
        List<String> names = listed.isEmpty() ? table.columns() : listed;
        List<List<Term>> values = ChangeTranslator.isSpelt(rows)
                ? rows((Body.Values) rows.body(), scope, frame)
                : List.of(columns(rows, scope, null));
        for (List<Term> row : values) {
            for (int i = 0; i < Math.min(names.size(), row.size()); i++) {
                assign.accept(row.get(i), kindOf(table, names.get(i)));
            }
        }
    }

    private List<Term> query(Query query, Scope scope, @Nullable Frame outer) {
        List<Term> columns = query.body() instanceof Query
                ? deeper(() -> columns(query.body(), scope, outer))
                : columns(query.body(), scope, outer);
        Frame frame = frames.get(query.body());
        if (frame == null) {
            frame = new Frame(outer);
            List<String> labels = scope.columns(query.body());
            for (int i = 0; i < Math.min(labels.size(), columns.size()); i++) {
                frame.label(labels.get(i), columns.get(i).shape());
            }
        }
        ExpressionShapes expressions = new ExpressionShapes(this, scope, frame);
        query.order().forEach(key -> expressions.of(key.value()));
        Stream.concat(Stream.ofNullable(query.offset()), Stream.ofNullable(query.fetch()))
                .forEach(count -> guards.convert(expressions.of(count), Kind.BIGINT));
        return columns;
    }

    private List<Term> body(Body body, Scope scope, @Nullable Frame outer) {
        if (body instanceof Body.Select select) {
            return select(select, scope, new Frame(outer));
        }
        List<List<Term>> rows;
        if (body instanceof Body.Combination both) {
            rows = List.of(columns(both.left(), scope, outer), columns(both.right(), scope, outer));
        } else {
            rows = rows((Body.Values) body, scope, new Frame(outer));
        }
        return byColumn(rows).stream()
                .map(terms -> new Term(
                        guards.unify(terms),
                        terms.stream().flatMap(term -> term.sites().stream()).toList(),
                        terms.stream().anyMatch(Term::implied)))
                .toList();
    }

    private List<List<Term>> rows(Body.Values values, Scope scope, Frame frame) {
        ExpressionShapes expressions = new ExpressionShapes(this, scope, frame);
        return values.rows().stream()
                .map(row -> row.values().stream().map(expressions::of).toList())
                .toList();
    }

    private List<Term> select(Body.Select select, Scope scope, Frame frame) {
        // This refuses a list that is too wide.
        var unused = scope.columns(select);
        frames.put(select, frame);
        select.from().forEach(source -> enter(source, scope, frame));
        ExpressionShapes expressions = new ExpressionShapes(this, scope, frame);
        expressions.condition(select.where());
        frame.carrying = true;
        List<Term> columns = new ArrayList<>();
        Map<String, Shape> labels = new HashMap<>();
        for (Body.Item item : select.items()) {
            if (item instanceof Body.Output output) {
                Term term = expressions.of(output.value());
                labels.putIfAbsent(output.label(), term.shape());
                columns.add(term);
            } else {
                for (Frame.Named column : expand((Body.Star) item, select, frame)) {
                    frame.carry(column);
                    columns.add(Term.implied(column.shape()));
                }
            }
        }
        labels.forEach(frame::label);
        select.groups().forEach(expressions::of);
        expressions.condition(select.having());
        return columns;
    }

    private List<Frame.Named> expand(Body.Star star, Body.Select select, Frame frame) {
        String table = star.table();
        return table != null
                ? frame.columns(table)
                : select.from().stream()
                        .flatMap(source -> expand(source, frame).stream())
                        .toList();
    }

    /** The columns in the order of {@link Scope#columns(Source)}. */
    private List<Frame.Named> expand(Source source, Frame frame) {
        if (!(source instanceof Source.Join join)) {
            return frame.columns(((Source.Single) source).alias());
        }
        List<Frame.Named> left = expand(join.left(), frame);
        List<Frame.Named> right = expand(join.right(), frame);
        if (!sharesColumns(join)) {
            return Stream.concat(left.stream(), right.stream()).toList();
        }
        Map<String, Frame.Named> lefts = byName(left);
        Map<String, Frame.Named> rights = byName(right);
        Map<String, Frame.Named> shared = new LinkedHashMap<>();
        for (String name : join.using().isEmpty() ? lefts.keySet() : join.using()) {
            Frame.Named one = lefts.get(name);
            Frame.Named other = rights.get(name);
            if (one != null && other != null) {
                guards.unify(List.of(Term.implied(one.shape()), Term.implied(other.shape())));
                shared.put(name, one);
            }
        }
        return Stream.concat(
                        shared.values().stream(),
                        Stream.concat(left.stream(), right.stream())
                                .filter(column -> !shared.containsKey(column.name())))
                .toList();
    }

    private void enter(Source source, Scope scope, Frame frame) {
        source.singles().forEach(single -> frame.add(single.alias(), columnsOf(single, scope)));
        if (joins(source, new ExpressionShapes(this, scope, frame))) {
            var unused = expand(source, frame);
        }
    }

    /** Analyses the ON conditions, and returns whether any join is NATURAL or has USING. */
    private static boolean joins(Source source, ExpressionShapes expressions) {
        if (!(source instanceof Source.Join join)) {
            return false;
        }
        expressions.condition(join.on());
        boolean left = joins(join.left(), expressions);
        return joins(join.right(), expressions) || left || sharesColumns(join);
    }

    private Map<String, Shape> columnsOf(Source.Single single, Scope scope) {
        Scope.Meaning meaning = scope.meaning(single);
        List<Shape> shapes;
        if (meaning instanceof Scope.Stored stored) {
            if (single.columns().isEmpty()) {
                return columnsOf(stored.table());
            }
            shapes = List.copyOf(columnsOf(stored.table()).values());
        } else if (meaning instanceof Scope.Computed computed) {
            shapes = shapes(columns(computed.query(), computed.scope(), null));
        } else if (meaning instanceof Scope.Recursive recursive) {
            shapes = recursion(recursive);
        } else {
            shapes = working.getOrDefault(((Scope.Working) meaning).name(), List.of());
        }
        Map<String, Shape> columns = new LinkedHashMap<>();
        List<String> names = scope.columns(single);
        for (int i = 0; i < names.size(); i++) {
            columns.putIfAbsent(names.get(i), i < shapes.size() ? shapes.get(i) : Shape.NONE);
        }
        return columns;
    }

    /**
     * The shapes of a recursive query's columns. Its recursive part is guarded for the kinds that its first part gives,
     * so a change of kind that would need other guards is refused.
     */
    private List<Shape> recursion(Scope.Recursive recursive) {
        Query query = recursive.query();
        if (!(query.body() instanceof Body.Combination both)) {
            return List.of();
        }
        List<Shape> first = shapes(columns(both.left(), recursive.scope().inside(query), null)).stream()
                .map(shape -> shape.kind() == Kind.TEXT || shape.kind() == Kind.BYTES
                        ? Shape.of(shape.kind(), Shape.ANY_SIZE)
                        : shape)
                .toList();
        List<Shape> hidden = working.put(recursive.name(), first);
        List<Shape> all = shapes(columns(query, recursive.scope(), null));
        working.put(recursive.name(), hidden == null ? List.of() : hidden);
        for (int i = 0; i < all.size(); i++) {
            Kind kind = all.get(i).kind();
            if (kind != first.get(i).kind() && (kind == Kind.TEXT || kind == Kind.BYTES || kind.isFloat())) {
                throw new SqlError(
                        "42804",
                        "Column " + (i + 1) + " of " + recursive.name()
                                + " changes its type in the recursion. Cast it in the first part.");
            }
        }
        return all;
    }

    private Map<String, Shape> columnsOf(Table table) {
        return tables.computeIfAbsent(table.name(), name -> {
            Set<String> keys = table.indexedColumns();
            Map<String, Shape> columns = new LinkedHashMap<>();
            for (Field field : table.fields()) {
                Shape shape = Shape.of(field.type());
                boolean bounded = shape.isLongerThan(Shape.KEY) && keys.contains(field.name());
                columns.put(field.name(), bounded ? Shape.of(shape.kind(), Shape.KEY) : shape);
            }
            return columns;
        });
    }

    private Kind kindOf(Table table, String column) {
        return columnsOf(table).getOrDefault(column, Shape.NONE).kind();
    }

    private static boolean sharesColumns(Source.Join join) {
        return join.kind().equals("NATURAL") || !join.using().isEmpty();
    }

    private static Map<String, Frame.Named> byName(List<Frame.Named> columns) {
        Map<String, Frame.Named> named = new LinkedHashMap<>();
        columns.forEach(column -> named.putIfAbsent(column.name(), column));
        return named;
    }

    private static List<Shape> shapes(List<Term> terms) {
        return terms.stream().map(Term::shape).toList();
    }
}
