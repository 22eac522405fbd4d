package io.quorate.sql.portable;

import io.quorate.jdbc.protocol.Column;
import io.quorate.sql.schema.Table;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A query that is ready for any engine. */
public final class Plan {
    /** Up to this size, a value counts as long as its type allows, which spares each run a look at the table. */
    private static final int SHORT_LENGTH = 512;

    /** A table that it reads: only the rows whose primary key starts with these constants, which may be all of it. */
    public record Read(String table, List<Constant> start, boolean isWhole) {
        public List<@Nullable Object> start(@Nullable Arguments arguments) {
            return Constant.held(start, arguments);
        }
    }

    /** The query that a client gets the rows of. */
    record Outermost(
            String sql,
            List<Relation.Output> outputs,
            Bound.Estimate estimate,
            @Nullable Table locked,
            boolean byKeyAlone,
            int @Nullable [] copied) {}

    private final Question query;
    private final @Nullable Question zeroDivisors;

    private final List<Term> longTerms;
    private final int shortLength;
    private final List<Type> types;
    private final List<Column> columns;
    private final List<Class<?>> heldClasses;
    private final boolean byKeyAlone;
    private final List<Read> reads;
    private final Bound.Estimate estimate;
    private final @Nullable Table locked;
    private final int @Nullable [] copied;

    Plan(Question query, @Nullable Question zeroDivisors, Outermost result, List<Read> reads) {
        this.query = query;
        this.zeroDivisors = zeroDivisors;
        List<Relation.Output> outputs = result.outputs();
        this.types = outputs.stream().map(output -> output.term().type()).toList();
        this.columns = outputs.stream()
                .filter(output -> !output.label().isEmpty())
                .map(Relation.Output::describe)
                .toList();
        List<Term> terms = outputs.stream()
                .map(Relation.Output::term)
                .filter(Term::isString)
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
        this.heldClasses = types.stream().<Class<?>>map(Type::heldClass).toList();
    }

    /** For a run with these arguments, or without any, for the run that it was made for. */
    public Bind statement(@Nullable Arguments arguments) {
        return query.bind(arguments);
    }

    /** A query that has a row if this one divides by zero, or null if it cannot. */
    public @Nullable Question zeroDivisors() {
        return zeroDivisors;
    }

    /** The most characters and bytes that the texts and binary strings of one row can have. */
    public double rowLength(Bound.Sizes sizes) {
        double length = shortLength;
        for (Term term : longTerms) {
            length += term.longest(sizes);
        }
        return length;
    }

    /**
     * The part of {@link #rowLength} that surely comes from one stored row: each column, once, of a table that is read once.
     * That row was bounded when it was written, whereas the longest values of its columns may lie in different rows.
     */
    public double storedRowLength(Bound.Sizes sizes) {
        Map<String, Double> byTable = new HashMap<>();
        Set<List<String>> counted = new HashSet<>();
        for (Term term : longTerms) {
            Term.Origin origin = term.origin();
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

    public Bound bound(Bound.Sizes sizes) {
        return estimate.of(sizes);
    }

    /** For FOR UPDATE, the table whose key follows the columns of each row. */
    public @Nullable Table locked() {
        return locked;
    }

    /** Whether it gives one row if a table has a certain key, none if not, and looks at no other row. */
    public boolean isByKeyAlone() {
        return byKeyAlone;
    }

    public List<Class<?>> heldClasses() {
        return heldClasses;
    }

    /** If it only copies columns of the row with a given key, their places in the table. */
    public int @Nullable [] copied() {
        return copied;
    }

    public List<Type> types() {
        return types;
    }

    /** The columns that a client gets. */
    public List<Column> columns() {
        return columns;
    }
}
