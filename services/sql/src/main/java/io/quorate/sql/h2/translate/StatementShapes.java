package io.quorate.sql.h2.translate;

import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.h2.translate.ConversionGuards.ShapedTerm;
import io.quorate.sql.h2.translate.ValueShape.Kind;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.DataStatement;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.FromItem;
import io.quorate.sql.syntax.QueryBody;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.SchemaExpression;
import io.quorate.sql.syntax.SqlError;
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
 * Analyses a whole statement before it is translated, to find the {@link ValueShape} of each value and the {@link ConversionGuards}
 * that the values need. It handles queries and changes, and leaves expressions to {@link ExpressionShapes}.
 */
public final class StatementShapes {
    final ConversionGuards guards;
    final OperationShapes operations;

    /** The shapes of the parameters, or an empty list if their values are not known. */
    final List<ValueShape> parameters;

    /**
     * The shapes found so far, so that a view or a common table expression is analysed once however often it is named.
     */
    final IdentityHashMap<Expression, ValueShape> known = new IdentityHashMap<>();

    private final IdentityHashMap<QueryBody, List<ShapedTerm>> bodies = new IdentityHashMap<>();
    private final IdentityHashMap<QueryBody, ShapeScope> frames = new IdentityHashMap<>();
    private final Map<String, Map<String, ValueShape>> tables = new HashMap<>();
    private final Map<String, List<ValueShape>> working = new HashMap<>();
    private int depth;

    /** Whether the statement runs in a zone whose clocks may change. */
    final boolean clocksChange;

    public StatementShapes(List<ValueShape> parameters, StatementSemantics semantics) {
        this.clocksChange = !semantics.zone().isUtc();
        this.guards = new ConversionGuards(semantics.currentRules());
        this.operations = new OperationShapes(guards);
        this.parameters = parameters;
    }

    /**
     * Turns rows into columns. Extra values in a longer row are ignored, since H2 will refuse rows of different widths.
     */
    static List<List<ShapedTerm>> byColumn(List<List<ShapedTerm>> rows) {
        return IntStream.range(0, rows.stream().mapToInt(List::size).min().orElse(0))
                .mapToObj(i -> rows.stream().map(row -> row.get(i)).toList())
                .toList();
    }

    void statement(DataStatement statement, DatabaseSchema schema) {
        TableNameScope scope = new TableNameScope(schema);
        if (statement instanceof DataStatement.Change change) {
            change(change, schema.table(change.table()), scope, new ShapeScope(null));
        } else {
            columns((QueryExpression) statement, scope, null);
        }
    }

    /** Analyses a default, a generated column or a check, whose value will be converted to the target kind. */
    public void formula(SchemaExpression formula, TableDefinition table, Kind target, TableNameScope scope) {
        ShapeScope shapeScope = new ShapeScope(null);
        shapeScope.add(table.name(), columnsOf(table));
        ShapedTerm value = new ExpressionShapes(this, scope, shapeScope).of(formula.value());
        guards.convert(value, target);
        if (target == Kind.TEXT && value.kind() == Kind.BYTES && value.shape().isLongerThan(ValueShape.SMALL)) {
            guards.add(value, ConversionGuards.Guard.COPIED);
        }
    }

    /** The long columns whose length a SELECT must be charged for with each row. */
    Set<String> carriedBy(QueryBody.Select select) {
        ShapeScope shapeScope = frames.get(select);
        return shapeScope == null ? Set.of() : shapeScope.carried;
    }

    /** Whether a query only picks and joins rows, so that making them again costs about what reading them does. */
    boolean isPlain(QueryExpression query) {
        ShapeScope shapeScope = frames.get(query.body());
        return query.body() instanceof QueryBody.Select select
                && shapeScope != null
                && !shapeScope.aggregates
                && !select.distinct()
                && !select.from().isEmpty()
                && select.groups().isEmpty()
                && select.having() == null
                && query.order().isEmpty()
                && !query.isCut();
    }

    <T> T deeper(Supplier<T> part) {
        if (++depth > H2ExpressionTranslator.MAX_DEPTH) {
            throw H2ExpressionTranslator.tooDeep();
        }
        T result = part.get();
        depth--;
        return result;
    }

    List<ShapedTerm> columns(QueryBody body, TableNameScope scope, @Nullable ShapeScope outer) {
        List<ShapedTerm> columns = bodies.get(body);
        if (columns == null) {
            if (frames.size() > H2QueryTranslator.MAX_SELECTS) {
                throw H2QueryTranslator.tooManySelects();
            }
            columns = body instanceof QueryExpression query
                    ? query(query, scope.inside(query), outer)
                    : deeper(() -> body(body, scope, outer));
            bodies.put(body, columns);
        }
        return columns;
    }

    private void change(
            DataStatement.Change change, TableDefinition table, TableNameScope scope, ShapeScope shapeScope) {
        ExpressionShapes expressions = new ExpressionShapes(this, scope, shapeScope);
        if (change instanceof DataStatement.Insert insert) {
            assign(table, insert.columns(), insert.rows(), scope, shapeScope, guards::expect);
        } else if (change instanceof DataStatement.Upsert upsert) {
            // MERGE compares its keys before the table can guard their conversion.
            assign(table, upsert.columns(), upsert.rows(), scope, shapeScope, guards::convert);
        } else if (change instanceof DataStatement.Update update) {
            shapeScope.add(update.alias(), columnsOf(table));
            for (DataStatement.Assignment assignment : update.assignments()) {
                guards.expect(expressions.of(assignment.value()), kindOf(table, assignment.column()));
            }
            expressions.condition(update.where());
        } else if (change instanceof DataStatement.Delete delete) {
            shapeScope.add(delete.alias(), columnsOf(table));
            expressions.condition(delete.where());
        } else if (change instanceof DataStatement.Merge merge) {
            enter(merge.source(), scope, shapeScope);
            shapeScope.add(merge.alias(), columnsOf(table));
            expressions.condition(merge.on());
            for (DataStatement.When when : merge.cases()) {
                expressions.condition(when.condition());
                change(when.action(), table, scope, shapeScope);
            }
        }
    }

    private void assign(
            TableDefinition table,
            List<String> listed,
            QueryExpression rows,
            TableNameScope scope,
            ShapeScope shapeScope,
            BiConsumer<ShapedTerm, Kind> assign) {
        List<String> names = listed.isEmpty() ? table.columns() : listed;
        List<List<ShapedTerm>> values = H2ChangeTranslator.isPlainValues(rows)
                ? rows((QueryBody.Values) rows.body(), scope, shapeScope)
                : List.of(columns(rows, scope, null));
        for (List<ShapedTerm> row : values) {
            for (int i = 0; i < Math.min(names.size(), row.size()); i++) {
                assign.accept(row.get(i), kindOf(table, names.get(i)));
            }
        }
    }

    private List<ShapedTerm> query(QueryExpression query, TableNameScope scope, @Nullable ShapeScope outer) {
        List<ShapedTerm> columns = query.body() instanceof QueryExpression
                ? deeper(() -> columns(query.body(), scope, outer))
                : columns(query.body(), scope, outer);
        ShapeScope shapeScope = frames.get(query.body());
        if (shapeScope == null) {
            shapeScope = new ShapeScope(outer);
            List<String> labels = scope.columns(query.body());
            for (int i = 0; i < Math.min(labels.size(), columns.size()); i++) {
                shapeScope.label(labels.get(i), columns.get(i).shape());
            }
        }
        ExpressionShapes expressions = new ExpressionShapes(this, scope, shapeScope);
        query.order().forEach(key -> expressions.of(key.value()));
        Stream.concat(Stream.ofNullable(query.offset()), Stream.ofNullable(query.fetch()))
                .forEach(count -> guards.convert(expressions.of(count), Kind.BIGINT));
        return columns;
    }

    private List<ShapedTerm> body(QueryBody body, TableNameScope scope, @Nullable ShapeScope outer) {
        if (body instanceof QueryBody.Select select) {
            return select(select, scope, new ShapeScope(outer));
        }
        List<List<ShapedTerm>> rows;
        if (body instanceof QueryBody.Combination both) {
            rows = List.of(columns(both.left(), scope, outer), columns(both.right(), scope, outer));
        } else {
            rows = rows((QueryBody.Values) body, scope, new ShapeScope(outer));
        }
        return byColumn(rows).stream()
                .map(terms -> new ShapedTerm(
                        guards.unify(terms),
                        terms.stream().flatMap(term -> term.sites().stream()).toList(),
                        terms.stream().anyMatch(ShapedTerm::implied)))
                .toList();
    }

    private List<List<ShapedTerm>> rows(QueryBody.Values values, TableNameScope scope, ShapeScope shapeScope) {
        ExpressionShapes expressions = new ExpressionShapes(this, scope, shapeScope);
        return values.rows().stream()
                .map(row -> row.values().stream().map(expressions::of).toList())
                .toList();
    }

    private List<ShapedTerm> select(QueryBody.Select select, TableNameScope scope, ShapeScope shapeScope) {
        // This refuses a list that is too wide.
        var unused = scope.columns(select);
        frames.put(select, shapeScope);
        select.from().forEach(source -> enter(source, scope, shapeScope));
        ExpressionShapes expressions = new ExpressionShapes(this, scope, shapeScope);
        expressions.condition(select.where());
        shapeScope.carrying = true;
        List<ShapedTerm> columns = new ArrayList<>();
        Map<String, ValueShape> labels = new HashMap<>();
        for (QueryBody.Item item : select.items()) {
            if (item instanceof QueryBody.Output output) {
                ShapedTerm term = expressions.of(output.value());
                labels.putIfAbsent(output.label(), term.shape());
                columns.add(term);
            } else {
                for (ShapeScope.Named column : expand((QueryBody.Star) item, select, shapeScope)) {
                    shapeScope.carry(column);
                    columns.add(ShapedTerm.implied(column.shape()));
                }
            }
        }
        labels.forEach(shapeScope::label);
        select.groups().forEach(expressions::of);
        expressions.condition(select.having());
        return columns;
    }

    private List<ShapeScope.Named> expand(QueryBody.Star star, QueryBody.Select select, ShapeScope shapeScope) {
        String table = star.table();
        return table != null
                ? shapeScope.columns(table)
                : select.from().stream()
                        .flatMap(source -> expand(source, shapeScope).stream())
                        .toList();
    }

    /** The columns in the order of {@link TableNameScope#columns(FromItem)}. */
    private List<ShapeScope.Named> expand(FromItem source, ShapeScope shapeScope) {
        if (!(source instanceof FromItem.Join join)) {
            return shapeScope.columns(((FromItem.Single) source).alias());
        }
        List<ShapeScope.Named> left = expand(join.left(), shapeScope);
        List<ShapeScope.Named> right = expand(join.right(), shapeScope);
        if (!sharesColumns(join)) {
            return Stream.concat(left.stream(), right.stream()).toList();
        }
        Map<String, ShapeScope.Named> lefts = byName(left);
        Map<String, ShapeScope.Named> rights = byName(right);
        Map<String, ShapeScope.Named> shared = new LinkedHashMap<>();
        for (String name : join.using().isEmpty() ? lefts.keySet() : join.using()) {
            ShapeScope.Named one = lefts.get(name);
            ShapeScope.Named other = rights.get(name);
            if (one != null && other != null) {
                guards.unify(List.of(ShapedTerm.implied(one.shape()), ShapedTerm.implied(other.shape())));
                shared.put(name, one);
            }
        }
        return Stream.concat(
                        shared.values().stream(),
                        Stream.concat(left.stream(), right.stream())
                                .filter(column -> !shared.containsKey(column.name())))
                .toList();
    }

    private void enter(FromItem source, TableNameScope scope, ShapeScope shapeScope) {
        source.singles().forEach(single -> shapeScope.add(single.alias(), columnsOf(single, scope)));
        if (joins(source, new ExpressionShapes(this, scope, shapeScope))) {
            var unused = expand(source, shapeScope);
        }
    }

    /** Analyses the ON conditions, and returns whether any join is NATURAL or has USING. */
    private static boolean joins(FromItem source, ExpressionShapes expressions) {
        if (!(source instanceof FromItem.Join join)) {
            return false;
        }
        expressions.condition(join.on());
        boolean left = joins(join.left(), expressions);
        return joins(join.right(), expressions) || left || sharesColumns(join);
    }

    private Map<String, ValueShape> columnsOf(FromItem.Single single, TableNameScope scope) {
        TableNameScope.Meaning meaning = scope.meaning(single);
        List<ValueShape> shapes;
        if (meaning instanceof TableNameScope.Stored stored) {
            if (single.columns().isEmpty()) {
                return columnsOf(stored.table());
            }
            shapes = List.copyOf(columnsOf(stored.table()).values());
        } else if (meaning instanceof TableNameScope.Computed computed) {
            shapes = shapes(columns(computed.query(), computed.scope(), null));
        } else if (meaning instanceof TableNameScope.Recursive recursive) {
            shapes = recursion(recursive);
        } else {
            shapes = working.getOrDefault(((TableNameScope.Working) meaning).name(), List.of());
        }
        Map<String, ValueShape> columns = new LinkedHashMap<>();
        List<String> names = scope.columns(single);
        for (int i = 0; i < names.size(); i++) {
            columns.putIfAbsent(names.get(i), i < shapes.size() ? shapes.get(i) : ValueShape.NONE);
        }
        return columns;
    }

    /**
     * The shapes of a recursive query's columns. Its recursive part is guarded for the kinds that its first part gives,
     * so a change of kind that would need other guards is refused.
     */
    private List<ValueShape> recursion(TableNameScope.Recursive recursive) {
        QueryExpression query = recursive.query();
        if (!(query.body() instanceof QueryBody.Combination both)) {
            return List.of();
        }
        List<ValueShape> first = shapes(columns(both.left(), recursive.scope().inside(query), null)).stream()
                .map(shape -> shape.kind() == Kind.TEXT || shape.kind() == Kind.BYTES
                        ? ValueShape.of(shape.kind(), ValueShape.ANY_SIZE)
                        : shape)
                .toList();
        List<ValueShape> hidden = working.put(recursive.name(), first);
        List<ValueShape> all = shapes(columns(query, recursive.scope(), null));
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

    private Map<String, ValueShape> columnsOf(TableDefinition table) {
        return tables.computeIfAbsent(table.name(), name -> {
            Set<String> keys = table.indexedColumns();
            Map<String, ValueShape> columns = new LinkedHashMap<>();
            for (ColumnDefinition field : table.fields()) {
                ValueShape shape = ValueShape.of(field.type());
                boolean bounded = shape.isLongerThan(ValueShape.KEY) && keys.contains(field.name());
                columns.put(field.name(), bounded ? ValueShape.of(shape.kind(), ValueShape.KEY) : shape);
            }
            return columns;
        });
    }

    private Kind kindOf(TableDefinition table, String column) {
        return columnsOf(table).getOrDefault(column, ValueShape.NONE).kind();
    }

    private static boolean sharesColumns(FromItem.Join join) {
        return join.kind().equals("NATURAL") || !join.using().isEmpty();
    }

    private static Map<String, ShapeScope.Named> byName(List<ShapeScope.Named> columns) {
        Map<String, ShapeScope.Named> named = new LinkedHashMap<>();
        columns.forEach(column -> named.putIfAbsent(column.name(), column));
        return named;
    }

    private static List<ValueShape> shapes(List<ShapedTerm> terms) {
        return terms.stream().map(ShapedTerm::shape).toList();
    }
}
