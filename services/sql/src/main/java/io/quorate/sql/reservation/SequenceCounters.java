package io.quorate.sql.reservation;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.SchemaDraft;
import io.quorate.sql.schema.SequenceDefinition;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.syntax.SqlError;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The current value of every sequence and identity column, each of which is called a counter.
 *
 * <p>The counters are replicated state, and only ordered commands move them. The engines' own sequences are not used,
 * because a transaction that runs on the master alone would move them on that replica only.
 */
public final class SequenceCounters {
    /**
     * One counter.
     *
     * @param value the last value that was handed out if {@code drawn} is true, and otherwise the first that will
     *     be
     */
    record Counter(SequenceDefinition series, long value, boolean drawn) {
        /** Returns this counter after it has handed out one more value, or nothing if it has run out. */
        Optional<Counter> step() {
            OptionalLong next = drawn ? series.after(value) : OptionalLong.of(value);
            return next.isPresent() && next.getAsLong() >= series.min() && next.getAsLong() <= series.max()
                    ? Optional.of(new Counter(series, next.getAsLong(), true))
                    : Optional.empty();
        }
    }

    private final SortedMap<String, Counter> counters = new TreeMap<>();

    static SqlError exhausted(String counter) {
        return new SqlError("2200H", "The counter of " + counter + " has reached its bound.");
    }

    public static SequenceCounters read(ByteReader in, DatabaseSchema schema) throws MalformedException {
        SequenceCounters read = new SequenceCounters();
        for (var counter : schema.counters().entrySet()) {
            read.put(counter.getKey(), new Counter(counter.getValue(), in.getLong(), in.getBoolean()));
        }
        return read;
    }

    public void write(ByteWriter out) {
        counters.values().forEach(counter -> out.putLong(counter.value()).putBoolean(counter.drawn()));
    }

    @Nullable
    Counter get(String name) {
        return counters.get(name);
    }

    void put(String name, Counter counter) {
        counters.put(name, counter);
    }

    /**
     * Whether all these counters are unchanged in the later set, so that values reserved from them will not be handed
     * out again.
     */
    public boolean areKeptBy(SequenceCounters later) {
        return later.counters.entrySet().containsAll(counters.entrySet());
    }

    /** Returns the counters for a changed schema. A counter keeps its value when its table or column is renamed. */
    public SequenceCounters carriedTo(DatabaseSchema schema, SchemaDraft draft) {
        Map<String, String> earlierNames = new HashMap<>();
        for (TableDefinition table : schema.tables().values()) {
            if (table.fields().stream().anyMatch(field -> field.identity() != null)) {
                draft.origin(table.name())
                        .ifPresent(origin -> origin.columns()
                                .forEach((column, earlier) -> earlierNames.put(
                                        DatabaseSchema.counter(table.name(), column),
                                        DatabaseSchema.counter(origin.table(), earlier))));
            }
        }
        SequenceCounters next = new SequenceCounters();
        schema.counters().forEach((name, series) -> {
            Counter old = counters.get(earlierNames.getOrDefault(name, name));
            next.put(
                    name,
                    old == null || draft.restarts().containsKey(name)
                            ? new Counter(series, draft.restarts().getOrDefault(name, series.start()), false)
                            : new Counter(series, old.value(), old.drawn()));
        });
        return next;
    }
}
