package io.quorate.sql.portable;

import io.quorate.jdbc.protocol.Column;
import io.quorate.sql.schema.Table;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query that is ready for any engine. */
public final class Plan {
    /** A table that it reads: only the rows whose primary key starts with these constants, which may be all of it. */
    public record Read(String table, List<Constant> start, boolean isWhole) {
        public List<@Nullable Object> start(@Nullable Arguments arguments) {
            return held(start, arguments);
        }
    }

    private final String sql;
    private final List<Constant> constants;
    private final List<Type> constantTypes;
    private final List<Type> types;
    private final List<Column> columns;
    private final List<Read> reads;
    private final Bound.Estimate estimate;
    private final @Nullable Table locked;
    private final int @Nullable [] copied;

    Plan(String sql, List<Constant> constants, Queries.Result result, List<Read> reads) {
        List<Relation.Output> outputs = result.outputs();
        this.sql = sql;
        this.constants = constants;
        this.constantTypes = constants.stream().map(Constant::type).toList();
        this.types = outputs.stream().map(output -> output.term().type()).toList();
        this.columns = outputs.stream()
                .filter(output -> !output.label().isEmpty())
                .map(Relation.Output::describe)
                .toList();
        this.reads = reads;
        this.estimate = result.estimate();
        this.locked = result.locked();
        this.copied = result.copied();
    }

    /** For a run with these arguments, or without any, for the run that it was made for. */
    public Bind statement(@Nullable Arguments arguments) {
        return new Bind(sql, constantTypes, held(constants, arguments));
    }

    public int chars() {
        return sql.length();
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

    private static List<@Nullable Object> held(List<Constant> constants, @Nullable Arguments arguments) {
        List<@Nullable Object> values = new ArrayList<>(constants.size());
        for (Constant constant : constants) {
            values.add(constant.held(arguments));
        }
        return values;
    }
}
