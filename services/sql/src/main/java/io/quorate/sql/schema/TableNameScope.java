package io.quorate.sql.schema;

import io.quorate.sql.syntax.FromItem;
import io.quorate.sql.syntax.QueryBody;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the names after FROM at one place in a statement, to a common table expression, a view or a table, and works
 * out which columns a query has.
 */
public final class TableNameScope {
    public static final int MAX_COLUMNS = 4096;

    /** What a name stands for. */
    public sealed interface Meaning {
        List<String> columns();
    }

    /** A table. */
    public record Stored(TableDefinition table) implements Meaning {
        @Override
        public List<String> columns() {
            return table.columns();
        }
    }

    /** A view, a common table expression or a subquery, with the scope in which its query is to be read. */
    public record Computed(QueryExpression query, TableNameScope scope, List<String> columns) implements Meaning {}

    /** A recursive common table expression. In its scope its own name is {@link Working}. */
    public record Recursive(String name, QueryExpression query, TableNameScope scope, List<String> columns)
            implements Meaning {}

    /** The rows that the previous iteration of a recursive query added. */
    public record Working(String name, List<String> columns) implements Meaning {}

    private final DatabaseSchema schema;
    private final @Nullable TableNameScope outer;
    private final Map<String, Meaning> names;

    /**
     * This map and the next two cache results. Without them, each level of nesting would work out all the levels below
     * it again.
     */
    private final IdentityHashMap<QueryExpression, TableNameScope> inner = new IdentityHashMap<>();

    private final IdentityHashMap<QueryBody, List<String>> known = new IdentityHashMap<>();
    private final IdentityHashMap<QueryBody, Boolean> ordered = new IdentityHashMap<>();

    public TableNameScope(DatabaseSchema schema) {
        this(schema, null, Map.of());
    }

    private TableNameScope(DatabaseSchema schema, @Nullable TableNameScope outer, Map<String, Meaning> names) {
        this.schema = schema;
        this.outer = outer;
        this.names = names;
    }

    /** The scope of a query's body, in which its common table expressions are known. */
    public TableNameScope inside(QueryExpression query) {
        TableNameScope scope = query.with().isEmpty() ? this : inner.get(query);
        if (scope == null) {
            scope = this;
            for (QueryExpression.With with : query.with()) {
                scope = new TableNameScope(schema, scope, Map.of(with.name(), scope.define(with)));
            }
            inner.put(query, scope);
        }
        return scope;
    }

    /** What a table or a subquery stands for. */
    public Meaning meaning(FromItem.Single source) {
        if (source instanceof FromItem.Derived derived) {
            return new Computed(derived.query(), this, columns(derived.query()));
        }
        String name = ((FromItem.Named) source).name();
        for (TableNameScope scope = this; scope != null; scope = scope.outer) {
            Meaning meaning = scope.names.get(name);
            if (meaning != null) {
                return meaning;
            }
        }
        ViewDefinition view = schema.views().get(name);
        return view == null
                ? new Stored(schema.table(name))
                : new Computed(view.query().query(), new TableNameScope(schema), view.columns());
    }

    /** Whether a body takes rows from a view, a subquery or a part of a UNION ALL that has an ORDER BY. */
    public boolean inheritsOrder(QueryBody body) {
        Boolean inherits = ordered.get(body);
        if (inherits == null) {
            if (body instanceof QueryExpression query) {
                inherits = !query.order().isEmpty() || inside(query).inheritsOrder(query.body());
            } else if (body instanceof QueryBody.Combination both) {
                inherits = both.operator().equals("UNION ALL")
                        && (inheritsOrder(both.left()) || inheritsOrder(both.right()));
            } else {
                inherits = body instanceof QueryBody.Select select
                        && select.singles().stream()
                                .anyMatch(single -> meaning(single) instanceof Computed rows
                                        && rows.scope().inheritsOrder(rows.query()));
            }
            ordered.put(body, inherits);
        }
        return inherits;
    }

    /** The labels of a query's columns. */
    public List<String> columns(QueryBody body) {
        List<String> columns = known.get(body);
        if (columns == null) {
            columns = workOut(body);
            known.put(body, columns);
        }
        return columns;
    }

    /** The columns that {@code *} stands for. */
    public List<String> columns(FromItem source) {
        if (source instanceof FromItem.Single single) {
            return single.columns().isEmpty() ? meaning(single).columns() : single.columns();
        }
        FromItem.Join join = (FromItem.Join) source;
        List<String> left = columns(join.left());
        List<String> right = columns(join.right());
        List<String> shared = join.kind().equals("NATURAL")
                ? left.stream().filter(Set.copyOf(right)::contains).toList()
                : join.using();
        Set<String> once = Set.copyOf(shared);
        return Stream.concat(
                        shared.stream(),
                        Stream.concat(left.stream(), right.stream()).filter(column -> !once.contains(column)))
                .toList();
    }

    private Meaning define(QueryExpression.With with) {
        QueryExpression query = with.query();
        List<String> columns = with.columns().isEmpty() ? columns(query) : with.columns();
        if (!with.recursive()) {
            return new Computed(query, this, columns);
        }
        TableNameScope body = new TableNameScope(schema, this, Map.of(with.name(), new Working(with.name(), columns)));
        return new Recursive(with.name(), query, body, columns);
    }

    private List<String> workOut(QueryBody body) {
        if (body instanceof QueryExpression query) {
            return inside(query).columns(query.body());
        }
        if (body instanceof QueryBody.Combination combination) {
            return columns(combination.left());
        }
        if (body instanceof QueryBody.Values values) {
            return IntStream.rangeClosed(1, values.rows().get(0).values().size())
                    .mapToObj(i -> "C" + i)
                    .toList();
        }
        QueryBody.Select select = (QueryBody.Select) body;
        List<String> columns = new ArrayList<>();
        for (QueryBody.Item item : select.items()) {
            if (item instanceof QueryBody.Output output) {
                columns.add(output.label());
            } else {
                columns.addAll(expand((QueryBody.Star) item, select));
            }
            if (columns.size() > MAX_COLUMNS) {
                throw SqlError.limit("the columns of a query", MAX_COLUMNS);
            }
        }
        return columns;
    }

    private List<String> expand(QueryBody.Star star, QueryBody.Select select) {
        if (select.from().isEmpty()) {
            throw SqlError.invalid("A * needs a FROM.");
        }
        String table = star.table();
        if (table == null) {
            return select.from().stream()
                    .flatMap(source -> columns(source).stream())
                    .toList();
        }
        return columns(select.singles().stream()
                .filter(single -> single.alias().equals(table))
                .findFirst()
                .orElseThrow(() -> DatabaseSchema.noTable(table)));
    }
}
