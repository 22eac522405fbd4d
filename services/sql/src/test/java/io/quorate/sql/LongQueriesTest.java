package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.EngineSnapshot;
import io.quorate.sql.engine.SqlEngine;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.h2.H2Engine;
import io.quorate.sql.portable.store.PortableEngine;
import io.quorate.sql.portable.store.vendor.DatabaseLocation;
import io.quorate.testkit.SoloCluster;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A long query holds up no writer, and the engine really stops it when its caller gives up. */
@Timeout(120)
class LongQueriesTest {
    private static final int ROWS = 2500;

    /** It visits every pair of rows. */
    private static final String LONG = "select count(*) from reading a"
            + " where (select count(*) from reading b where mod(a.amount + b.amount, 7) = 3) > 0";

    enum Kind {
        H2_DIALECT,
        PORTABLE_ON_H2,
        PORTABLE_ON_HSQLDB;

        SqlEngine engine() {
            return switch (this) {
                case H2_DIALECT -> new H2Engine();
                case PORTABLE_ON_H2 -> new PortableEngine(DatabaseLocation.embedded());
                case PORTABLE_ON_HSQLDB ->
                    new PortableEngine(new DatabaseLocation("jdbc:hsqldb:mem:" + UUID.randomUUID(), "", ""));
            };
        }
    }

    private final CompletableFuture<Thread> started = new CompletableFuture<>();

    /** Whether the first query on a snapshot ran to its end. */
    private final CompletableFuture<Boolean> finished = new CompletableFuture<>();

    private final ExecutorService background = Executors.newSingleThreadExecutor();

    /** While it holds of the query's context, the query waits before the engine. */
    private volatile Predicate<StatementContext> held = context -> false;

    private SoloCluster<SqlService> cluster;
    private TextConnection reader;
    private TextConnection writer;

    private void start(Kind kind) {
        cluster = SoloCluster.of(
                () -> new SqlService(() -> watched(SqlEngine.class, kind.engine(), null), System::nanoTime));
        reader = new TextConnection(cluster.client("ada"));
        writer = new TextConnection(cluster.client("bob"));
        writer.run("create table reading (id int primary key, amount int)");
        writer.run("insert into reading values "
                + IntStream.range(0, ROWS).mapToObj(i -> "(" + i + ", 1)").collect(Collectors.joining(", ")));
    }

    @AfterEach
    void close() {
        held = context -> false;
        background.shutdownNow();
        cluster.close();
    }

    @ParameterizedTest
    @EnumSource
    void writesCompleteWhileTheEngineRunsItAndCancelStopsItThere(Kind kind) throws Exception {
        start(kind);
        Statement statement = reader.connection.createStatement();
        Future<Boolean> query = background.submit(() -> statement.execute(LONG));
        Thread running = started.get();
        SqlClusterTest.until(
                "the engine runs the query",
                () -> Arrays.stream(running.getStackTrace())
                        .map(StackTraceElement::getClassName)
                        .anyMatch(name -> name.equals("org.h2.table.TableFilter")
                                || name.startsWith("org.hsqldb.RangeVariable$RangeIterator")));

        assertThat(writer.run("update reading set amount = 2 where id = 0")).isEqualTo("#1");
        assertThat(finished).isNotDone();

        statement.cancel();
        assertCancelled(query);
    }

    @ParameterizedTest
    @EnumSource
    void aTimeoutStopsItToo(Kind kind) throws Exception {
        start(kind);
        held = context -> !context.isStopped();
        Statement statement = reader.connection.createStatement();
        statement.setQueryTimeout(1);
        // On a busy machine the second may pass before the query has come to its snapshot.
        while (!started.isDone()) {
            assertThatThrownBy(() -> statement.execute(LONG)).isInstanceOf(SQLTimeoutException.class);
        }
        assertStopped();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTransactionOutlivesItsCancelledQuery(boolean readOnly) throws Exception {
        start(Kind.H2_DIALECT);
        held = context -> !context.isStopped() && !finished.isDone();
        reader.begin().connection.setReadOnly(readOnly);
        Statement statement = reader.connection.createStatement();
        Future<Boolean> query = background.submit(() -> statement.execute(LONG));
        started.get();
        statement.cancel();
        assertCancelled(query);
        assertThat(reader.commit()).isEqualTo("ok");
    }

    @ParameterizedTest
    @EnumSource
    void aReportSeesNothingOfTheWritesThatOvertakeIt(Kind kind) throws Exception {
        start(kind);
        held = context -> true;
        reader.begin().connection.setReadOnly(true);
        String report = kind == Kind.H2_DIALECT
                ? "select max(total) from (select sum(amount) over (order by id) total from reading) x"
                : "select sum(amount) from reading";
        Future<String> query = background.submit(() -> reader.run(report));
        started.get();

        assertThat(writer.run("update reading set amount = 5")).isEqualTo("#" + ROWS);
        writer.begin().run("delete from reading where id < 100");
        assertThat(writer.commit()).isEqualTo("ok");

        held = context -> false;
        assertThat(query.get()).isEqualTo("" + ROWS);
    }

    private void assertCancelled(Future<Boolean> query) throws Exception {
        assertThatThrownBy(query::get)
                .cause()
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("57014"));
        assertStopped();
    }

    private void assertStopped() throws Exception {
        assertThat(finished.get()).as("the engine went on to the query's end").isFalse();
        assertThat(reader.run("select count(*) from reading where id < 3")).isEqualTo("3");
    }

    /** Watches an engine's snapshots, and their queries. Only a query has a context. */
    private <T> T watched(Class<T> type, T real, StatementContext context) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, given) -> {
            boolean runs = method.getName().equals("query");
            if (runs) {
                started.complete(Thread.currentThread());
                SqlClusterTest.until("the query is let go", () -> !held.test(context));
            }
            try {
                Object result = method.invoke(real, given);
                if (runs) {
                    finished.complete(true);
                }
                if (result instanceof EngineSnapshot snapshot) {
                    return watched(EngineSnapshot.class, snapshot, null);
                }
                return result instanceof EngineSession.Query query
                        ? watched(EngineSession.Query.class, query, (StatementContext) given[given.length - 1])
                        : result;
            } catch (InvocationTargetException e) {
                if (runs) {
                    finished.complete(false);
                }
                throw e.getCause();
            }
        }));
    }
}
