package io.quorate.sql.portable.translate.plan;

import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.schema.TableDefinition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A translated query that any engine can run: its SQL, the types of its columns, the rows that it reads, and how to
 * bound its cost. It is immutable, and may be cached and run with other arguments.
 */
public final class QueryPlan {
    /** Up to this size, a value counts as long as its type allows, which spares each run a look at the table. */
    private static final int SHORT_LENGTH = 512;

    /**
     * A table that the query reads. Only rows whose primary key starts with these constants can matter.
     *
     * @param isWhole whether the constants are the whole key, so that at most one row is read
     */
    public record Read(String table, List<TypedConstant> start, boolean isWhole) {
        public List<@Nullable Object> start(@Nullable TypedArguments arguments) {
            return TypedConstant.held(start, arguments);
        }
    }

    /** What the translators know of the outermost query, while its constants are still marks in the SQL. */
    public record Outermost(
            String sql,
            List<TranslatedQuery.Output> outputs,
            CostBound.Estimate estimate,
            @Nullable TableDefinition locked,
            boolean byKeyAlone,
            int @Nullable [] copied) {}

    private final SqlTemplate query;
    private final @Nullable SqlTemplate zeroDivisors;

    private final List<TypedTerm> longTerms;
    private final int shortLength;
    private final List<PortableType> types;
    private final List<ResultColumn> columns;
    private final List<Class<?>> heldClasses;
    private final boolean byKeyAlone;
    private final List<Read> reads;
    private final CostBound.Estimate estimate;
    private final @Nullable TableDefinition locked;
    private final int @Nullable [] copied;

    public QueryPlan(SqlTemplate query, @Nullable SqlTemplate zeroDivisors, Outermost result, List<Read> reads) {
        this.query = query;
        this.zeroDivisors = zeroDivisors;
        List<TranslatedQuery.Output> outputs = result.outputs();
        this.types = outputs.stream().map(output -> output.term().type()).toList();
        this.columns = outputs.stream()
                .filter(output -> !output.label().isEmpty())
                .map(TranslatedQuery.Output::describe)
                .toList();
        List<TypedTerm> terms = outputs.stream()
                .map(TranslatedQuery.Output::term)
                .filter(TypedTerm::isString)
                .toList();
        this.longTerms =
                terms.stream().filter(term -> term.type().size() > SHORT_LENGTH).toList();
        this.shortLength = terms.stream()
                .mapToInt(term -> term.type().size())
                .filter(size -> size <= SHORT_LENGTH)
                .sum();
        this.reads = reads;
        this.estimate = result.estimate();
        this.locked = result.locked();
        this.copied = result.copied();
        this.byKeyAlone = copied != null || (result.byKeyAlone() && !query.hasSubquery());
        this.heldClasses = types.stream().<Class<?>>map(PortableType::heldClass).toList();
    }

    /** The SQL with these arguments. If they are null, it has the values that the plan was made with. */
    public SqlWithValues statement(@Nullable TypedArguments arguments) {
        return query.bind(arguments);
    }

    /** A query that returns a row if this one would divide by zero, or null if this one cannot. */
    public @Nullable SqlTemplate zeroDivisors() {
        return zeroDivisors;
    }

    /** The most characters and bytes that the texts and binary strings of one row can have. */
    public double rowLength(CostBound.Sizes sizes) {
        double length = shortLength;
        for (TypedTerm term : longTerms) {
            length += term.longest(sizes);
        }
        return length;
    }

    /**
     * The part of {@link #rowLength} that surely comes from one stored row: each column, once, of a table that is read once.
     * That row was bounded when it was written, whereas the longest values of its columns may lie in different rows.
     */
    public double storedRowLength(CostBound.Sizes sizes) {
        Map<String, Double> byTable = new HashMap<>();
        Set<List<String>> counted = new HashSet<>();
        for (TypedTerm term : longTerms) {
            TypedTerm.Origin origin = term.origin();
            if (origin != null
                    && term.isColumn()
                    && counted.add(List.of(origin.table().name(), origin.field().name()))) {
                byTable.merge(origin.table().name(), term.longest(sizes), Double::sum);
            }
        }
        byTable.keySet()
                .removeIf(table -> reads.stream()
                                .filter(read -> read.table().equals(table))
                                .count()
                        != 1);
        return byTable.values().stream().max(Double::compare).orElse(0.0);
    }

    public int chars() {
        return query.chars() + (zeroDivisors == null ? 0 : zeroDivisors.chars());
    }

    public List<Read> reads() {
        return reads;
    }

    public CostBound bound(CostBound.Sizes sizes) {
        return estimate.of(sizes);
    }

    /** For FOR UPDATE, the table whose key follows the columns of each row. */
    public @Nullable TableDefinition locked() {
        return locked;
    }

    /** Whether the query looks at nothing but the row with one key, and returns one row exactly if that exists. */
    public boolean isByKeyAlone() {
        return byKeyAlone;
    }

    public List<Class<?>> heldClasses() {
        return heldClasses;
    }

    /** If the query only copies columns of the row with a given key, their positions in the table. Otherwise null. */
    public int @Nullable [] copied() {
        return copied;
    }

    public List<PortableType> types() {
        return types;
    }

    /** The columns that a client gets. */
    public List<ResultColumn> columns() {
        return columns;
    }
}
