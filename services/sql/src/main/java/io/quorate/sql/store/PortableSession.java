package io.quorate.sql.store;

import io.quorate.jdbc.protocol.Column;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Session;
import io.quorate.sql.portable.Compilation;
import io.quorate.sql.portable.Plan;
import io.quorate.sql.schema.Draft;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.Parsed;
import io.quorate.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A session of the portable dialect, which runs one transaction after another. It occupies a connection only while it
 * has uncommitted changes in the database.
 */
final class PortableSession implements Session {
    private final PortableEngine engine;
    private final Writes writes;
    private final Lookahead lookahead;

    PortableSession(PortableEngine engine, Map<Stored.Key, Session> locks) {
        this.engine = engine;
        this.writes = new Writes(this, engine.links, engine.memory(), locks, engine.seen.new Draft());
        this.lookahead = new Lookahead(engine, writes);
    }

    Reader reader(Context context) {
        return new Reader(engine, writes, lookahead, context, 0);
    }

    @Override
    public void foresee(Supplier<List<Coming>> statements, Schema schema) {
        if (engine.links.merged != null) {
            List<Plans.Run> runs = new ArrayList<>();
            for (Coming coming : statements.get()) {
                Statement statement = coming.parsed().statement();
                Plans.Run run = statement instanceof Statement.Insert
                        ? null
                        : engine.plans.find(
                                statement, coming.parameters(), coming.maxRows(), schema, coming.semantics());
                if (run != null) {
                    runs.add(run);
                }
            }
            reader(Context.unbounded()).foresee(runs);
        }
    }

    @Override
    public Prepared prepare(
            Parsed parsed, List<@Nullable Object> parameters, List<String> keys, Schema schema, Context context) {
        return new Ready(parsed, keys, schema, new Reader(engine, writes, lookahead, context, parsed.chars()));
    }

    @Override
    public long heldBytes() {
        return writes.heldBytes();
    }

    @Override
    public Mark mark() {
        int mark = writes.mark();
        return () -> writes.rollBackTo(mark);
    }

    @Override
    public void commit() {
        engine.attempt(writes::sendAll, writes);
        engine.call(() -> engine.onCommitted(writes.growth(), writes.heapGrowth(), writes.end(true)));
    }

    @Override
    public void rollBack() {
        lookahead.clear();
        engine.call(() -> writes.end(false));
    }

    /** A prepared statement. It is translated only when it runs, since its types depend on its parameters' values. */
    private record Ready(Parsed parsed, List<String> keys, Schema schema, Reader reader) implements Prepared {
        @Override
        public Reply.Description describe() {
            Compilation compilation = new Compilation(schema, List.of(), reader.context);
            List<Column> columns = List.of();
            if (parsed.statement() instanceof Statement.Change change) {
                new Changes(reader, schema, change.table(), List.of(), compilation).apply(change);
            } else {
                columns = compilation
                        .query((io.quorate.sql.syntax.Query) parsed.statement(), 0)
                        .columns();
            }
            return new Reply.Description(compilation.describeParameters(parsed.parameters()), columns);
        }

        @Override
        public void query(
                List<@Nullable Object> parameters,
                long maxRows,
                Function<List<Column>, Consumer<@Nullable Object[]>> result) {
            Plans.Run run =
                    PortableQuery.plan(reader.engine.plans, parsed, parameters, maxRows, schema, reader.context);
            Plan plan = run.plan();
            Table locked = plan.locked();
            Consumer<@Nullable Object[]> rows = PortableQuery.rows(plan, result, reader.context);
            reader.run(run, held -> {
                if (locked != null) {
                    reader.writes.lock(
                            reader.engine.table(locked.name()),
                            new Stored.Key(
                                    locked.name(),
                                    Arrays.asList(held).subList(plan.columns().size(), held.length)));
                }
                rows.accept(held);
            });
        }

        @Override
        public long change(List<@Nullable Object> parameters, Consumer<@Nullable Object[]> generated) {
            Statement.Change statement = (Statement.Change) parsed.statement();
            long growthBefore = reader.writes.growth();
            long heapGrowthBefore = reader.writes.heapGrowth();
            int mark = reader.writes.mark();
            reader.beginChange();
            List<Integrity.Change> changes =
                    new Changes(reader, schema, statement.table(), parameters, null).apply(statement);
            reader.engine.requireRoom(reader.writes, mark, growthBefore, heapGrowthBefore);
            Stored table = reader.engine.table(statement.table());
            int[] places = table.places(keys);
            for (Integrity.Change change : keys.isEmpty() ? List.<Integrity.Change>of() : changes) {
                reader.context.spend(places.length);
                generated.accept(PortableQuery.shown(
                        table.types(places),
                        IntStream.of(places)
                                .mapToObj(place -> Objects.requireNonNull(change.row())[place])
                                .toArray(),
                        reader.context));
            }
            return changes.size();
        }

        @Override
        public void close() {}
    }
}
