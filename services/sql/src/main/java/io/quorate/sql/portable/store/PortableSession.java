package io.quorate.sql.portable.store;

import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.translate.StatementCompilation;
import io.quorate.sql.portable.translate.plan.QueryPlan;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.syntax.DataStatement;
import io.quorate.sql.syntax.ParsedStatement;
import io.quorate.sql.syntax.QueryExpression;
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
final class PortableSession implements EngineSession {
    private final PortableEngine engine;
    private final TransactionWrites writes;
    private final LookupPrefetcher prefetcher;

    PortableSession(PortableEngine engine, Map<StoredTable.Key, EngineSession> locks) {
        this.engine = engine;
        this.writes = new TransactionWrites(this, engine.pool, engine.memory(), locks, engine.seen.new Uncommitted());
        this.prefetcher = new LookupPrefetcher(engine, writes);
    }

    TransactionReader reader(StatementContext context) {
        return new TransactionReader(engine, writes, prefetcher, context, 0);
    }

    @Override
    public void hintUpcoming(Supplier<List<UpcomingStatement>> statements, DatabaseSchema schema) {
        if (engine.pool.merged != null) {
            List<PlanCache.PlanWithArguments> runs = new ArrayList<>();
            for (UpcomingStatement upcomingStatement : statements.get()) {
                DataStatement statement = upcomingStatement.parsed().statement();
                PlanCache.PlanWithArguments run = statement instanceof DataStatement.Insert
                        ? null
                        : engine.plans.find(
                                statement,
                                upcomingStatement.parameters(),
                                upcomingStatement.maxRows(),
                                schema,
                                upcomingStatement.semantics());
                if (run != null) {
                    runs.add(run);
                }
            }
            reader(StatementContext.unbounded()).foresee(runs);
        }
    }

    @Override
    public Prepared prepare(
            ParsedStatement parsed,
            List<@Nullable Object> parameters,
            List<String> keys,
            DatabaseSchema schema,
            StatementContext context) {
        return new PreparedInSession(
                parsed, keys, schema, new TransactionReader(engine, writes, prefetcher, context, parsed.chars()));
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
        prefetcher.clear();
        engine.call(() -> writes.end(false));
    }

    /** A prepared statement. It is translated only when it runs, since its types depend on its parameters' values. */
    private record PreparedInSession(
            ParsedStatement parsed, List<String> keys, DatabaseSchema schema, TransactionReader reader)
            implements Prepared {
        @Override
        public SqlReply.Description describe() {
            StatementCompilation compilation = new StatementCompilation(schema, List.of(), reader.context);
            List<ResultColumn> columns = List.of();
            if (parsed.statement() instanceof DataStatement.Change change) {
                new ChangeExecutor(reader, schema, change.table(), List.of(), compilation).apply(change);
            } else {
                columns = compilation
                        .query((QueryExpression) parsed.statement(), 0)
                        .columns();
            }
            return new SqlReply.Description(compilation.describeParameters(parsed.parameters()), columns);
        }

        @Override
        public void query(
                List<@Nullable Object> parameters,
                long maxRows,
                Function<List<ResultColumn>, Consumer<@Nullable Object[]>> result) {
            PlanCache.PlanWithArguments run =
                    ClientQueries.plan(reader.engine.plans, parsed, parameters, maxRows, schema, reader.context);
            QueryPlan plan = run.plan();
            TableDefinition locked = plan.locked();
            Consumer<@Nullable Object[]> rows = ClientQueries.rows(plan, result, reader.context);
            reader.run(run, held -> {
                if (locked != null) {
                    reader.writes.lock(
                            reader.engine.table(locked.name()),
                            new StoredTable.Key(
                                    locked.name(),
                                    Arrays.asList(held).subList(plan.columns().size(), held.length)));
                }
                rows.accept(held);
            });
        }

        @Override
        public long change(List<@Nullable Object> parameters, Consumer<@Nullable Object[]> generated) {
            DataStatement.Change statement = (DataStatement.Change) parsed.statement();
            long growthBefore = reader.writes.growth();
            long heapGrowthBefore = reader.writes.heapGrowth();
            int mark = reader.writes.mark();
            reader.beginChange();
            List<ConstraintEnforcer.RowChange> changes =
                    new ChangeExecutor(reader, schema, statement.table(), parameters, null).apply(statement);
            reader.engine.requireRoom(reader.writes, mark, growthBefore, heapGrowthBefore);
            StoredTable table = reader.engine.table(statement.table());
            int[] places = table.places(keys);
            for (ConstraintEnforcer.RowChange change :
                    keys.isEmpty() ? List.<ConstraintEnforcer.RowChange>of() : changes) {
                reader.context.spend(places.length);
                generated.accept(ClientQueries.shown(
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
