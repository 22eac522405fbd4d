package io.quorate.sql.portable;

import io.quorate.jdbc.protocol.Column;
import io.quorate.sql.schema.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query that is ready for any engine. */
public final class Plan {
    /** A table that it reads: any row, or only the one with this primary key. */
    public record Read(String table, @Nullable List<@Nullable Object> key) {}

    private final Bind statement;
    private final List<Relation.Output> outputs;
    private final List<Read> reads;
    private final Bound.Estimate estimate;
    private final @Nullable Table locked;

    Plan(
            Bind statement,
            List<Relation.Output> outputs,
            List<Read> reads,
            Bound.Estimate estimate,
            @Nullable Table locked) {
        this.statement = statement;
        this.outputs = outputs;
        this.reads = reads;
        this.estimate = estimate;
        this.locked = locked;
    }

    public Bind statement() {
        return statement;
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

    public List<Type> types() {
        return outputs.stream().map(output -> output.term().type()).toList();
    }

    /** The columns that a client gets. */
    public List<Column> columns() {
        return outputs.stream()
                .filter(output -> !output.label().isEmpty())
                .map(Relation.Output::describe)
                .toList();
    }
}
