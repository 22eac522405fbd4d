package io.quorate.sql.execution;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.quorate.jdbc.protocol.ConnectionTimeZone;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.sql.SqlService;
import io.quorate.sql.TextConnection;
import io.quorate.sql.engine.AgreedValueSource;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.h2.H2Engine;
import io.quorate.sql.reservation.TimeAndRandomSeed;
import io.quorate.sql.schema.DefinitionParser;
import io.quorate.sql.state.DatabaseState;
import io.quorate.sql.state.SchemaMigration;
import io.quorate.sql.syntax.DataStatementParser;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.ParsedStatement;
import io.quorate.sql.syntax.QueryBody;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.TokenCursor;
import io.quorate.testkit.SoloCluster;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkLimitsTest {
    /** Far below the real limit, so that reaching it is quick, and far above what one pass over the table takes. */
    private static final long STEPS = 300_000;

    private static final TimeAndRandomSeed SEED = new TimeAndRandomSeed(Instant.EPOCH, 1, 2);
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static DatabaseState database;
    private static EngineSession session;

    @BeforeAll
    static void fill() {
        database = new DatabaseState(new H2Engine());
        session = database.engine.open();
        for (String text : List.of(
                "create table t (id int primary key, n int, s varchar)",
                "create table pair (a int, b int, c int, primary key (a, b))",
                "create index on pair (a, c)",
                "create view v as table t",
                "create view w as select id, n from v where n > 0",
                "create view x as select w.id, t.s from w join t on t.id = w.n",
                "create table big (id int primary key, s varchar, z varchar, b varbinary)")) {
            new SchemaMigration(database, DefinitionParser.parse(new TokenCursor(text)), StatementSemantics.CURRENT)
                    .apply(SEED, session);
        }
        String fill = "insert into t with recursive r (i) as (select 1 union all select i + 1 from r where i < 2000)"
                + " select i, i, 'row ' || i from r";
        assertThat(state(fill)).isEqualTo("ok");
        assertThat(
                        state(
                                "insert into big values (1, repeat('x', 400000), repeat('x', 400000), cast(repeat('x', 400000) as varbinary))"))
                .isEqualTo("ok");
        session.commit();
    }

    @AfterAll
    static void close() {
        database.engine.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "with recursive r (i) as (select 1 union all select i from r) select count(*) from r",
                "with recursive r (s) as (select 'x' union all select s || s from r) select count(*) from r",
                "select count(*) from t a, t b, t c",
                "select * from t a, t b where a.n + b.n < 0",
                "select * from t a left join t b on a.n = -b.n",
                "select * from v a, v b where a.n + b.n < 0",
                "select * from (table t limit 1999) a join (table t limit 1999) b on a.n = b.n + 5000",
                "select (select count(*) from v b where b.n <> a.n) from t a",
                "select * from t a where exists (select 1 from (table t limit 1999) b where b.n = -a.n)",
                "select * from t where n in (select -n from t union select -id from t)",
                "select * from t where n + 5000 > all (select n from t)",
                "update t a set n = (select max(b.n) from t b where b.n <> a.n)",
                "insert into t select -(a.id * 2000 + b.id), 0, '' from t a, t b",
                "select repeat(s, 100000) from t",
                "select lpad(s, 1000000) from t",
                "select substring(repeat('x', 100000), id) from t",
                "select repeat('a', 100000) like '%' || repeat('a', 10000) || 'b'",
                "select listagg(repeat(s, 10000)) from t",
                "select sum(octet_length(b.s)) from big b, t",
                "select sum(octet_length(b.b)) from big b, t",
                "select count(*) from big b, t where case when t.n > 0 then b.s end = b.z",
                "select (select count(*) from big where s < z and id <> t.id) from t",
                "select max(case when n % 2 = 0 then s else z end) from (select n from t) t, big",
                "select count(*) from (select distinct t.id, b.s from big b, t) d",
                "select count(*) from (select (select s from big) s, id from t order by s limit 1999) d",
                "select sum(ascii(ltrim((select s from big), 'x' || n))) from t",
                "select count(*) from t where cast(n as numeric(1000)) * cast(n as numeric(1000)) * cast(n as numeric(1000))"
                        + " * cast(n as numeric(1000)) > 0"
            })
    void runawayWorkIsCutOffAndLeavesNothing(String sql) {
        assertThat(state(sql)).isEqualTo("54001");
        assertThat(run("select count(*), sum(n) from t").digest())
                .isEqualTo(untouched().digest());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select * from t a join t b on b.id = a.n",
                "select * from v a join v b on b.id = a.n",
                "select * from t a left join v b on b.id = a.n",
                "select * from t a join w on w.id = a.n",
                "select * from x where id = 1500",
                "select * from t a join (select id, count(*) c from t group by id) g on g.id = a.n",
                "select length(s), octet_length(b) from big",
                "select t.id from big b, t where b.id = 1",
                "delete from t where id in (select id from t where n < 1000)",
                "select * from t where n in (select id from t)",
                "select * from t where n > (select avg(n) from v)",
                "select * from t, (select avg(n) mean from t) m where n > mean",
                "select (select s from t b where b.id = a.n) from t a",
                "select * from t a where exists (select 1 from t b where (b.id, b.n) in ((1, 1), (2, a.n)))",
                "select count(*) from (select id from t limit 300) a, (select id from t limit 300) b where a.id = b.id",
                "update t set n = n where id in (select id from v)"
            })
    void ordinaryWorkIsNot(String sql) {
        assertThat(state(sql)).isEqualTo("ok");
        session.rollBack();
    }

    @Test
    void aSubqueryOnATableThatTheTransactionChangedRunsOnceAndSeesTheChange() {
        assertThat(state("update t set n = -n where id = 7")).isEqualTo("ok");
        assertThat(run("select id from t where id in (select -n from t)").digest())
                .isEqualTo(run("select id from t where id = 7").digest());
        session.rollBack();
    }

    @Test
    void planningThatWouldTakeLongIsRefusedWhateverTheBudget() {
        String sql = "with c0 as (select 1 a)"
                + IntStream.range(0, 9)
                        .mapToObj(i -> ", c" + (i + 1) + " as (select (select a from c" + i + ") a)")
                        .collect(Collectors.joining())
                + " select * from c9";
        assertThat(new StatementRunner(database, session, "ada", ResultPageCache.PageSink.NOWHERE)
                        .run(
                                DataStatementParser.parse(new TokenCursor(sql)),
                                StatementCall.of(sql),
                                StatementContext.unbounded()))
                .isInstanceOfSatisfying(
                        StatementOutcome.Failure.class,
                        failure -> assertThat(failure.message()).contains("too complex"));
    }

    @Test
    void longParametersAndRepeatedKeysAreCharged() {
        String compare = "select count(*) from t where case when n > 0 then ? end = ?";
        List<Object> texts = List.of("x".repeat(400_000), "x".repeat(400_000));
        String copy = "insert into t select -id, n, s from t";
        StatementCall.Keys repeated = new StatementCall.Keys(true, List.of(), Collections.nCopies(16_384, 1));
        for (StatementCall sql : List.of(
                new StatementCall(
                        compare,
                        List.of(texts),
                        StatementCall.Expected.EITHER,
                        StatementCall.Keys.NONE,
                        0,
                        false,
                        ConnectionTimeZone.UTC),
                new StatementCall(
                        copy,
                        List.of(List.of()),
                        StatementCall.Expected.EITHER,
                        repeated,
                        0,
                        false,
                        ConnectionTimeZone.UTC))) {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            assertThat(run(sql))
                    .isInstanceOfSatisfying(
                            StatementOutcome.Failure.class,
                            failure -> assertThat(failure.state()).isEqualTo("54001"));
            // All the keys at once would take over 130 MB of references.
            assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).isLessThan(100L << 20);
        }
    }

    @Test
    void nestingIsCutOffBeforeAnyStackOverflows() throws InterruptedException {
        List<IntFunction<String>> shapes = List.of(
                n -> "select " + "(".repeat(n) + "n" + ")".repeat(n) + " from t",
                n -> "select " + "abs(".repeat(n) + "n" + ")".repeat(n) + " from t",
                n -> "select " + "- ".repeat(n) + "n from t",
                n -> "select " + "not ".repeat(n) + "n = 1 from t",
                n -> "select n" + " + n".repeat(n) + " from t",
                n -> "select n" + "::int".repeat(n) + " from t",
                n -> "select 1 from t a, t b where a.id = 1 and b.id = 1" + " and a.n > 0".repeat(n),
                n -> "select " + "(select ".repeat(n) + "1" + ")".repeat(n),
                n -> "select 1" + " union select 1".repeat(n),
                n -> "select * from " + "(select * from ".repeat(n) + "t" + ") x".repeat(n),
                n -> "select 1 from " + "(select a.id from t a join ".repeat(n) + "t" + " b on a.id = b.id)".repeat(n),
                n -> "with c0 as (select 1 a)"
                        + IntStream.range(0, n)
                                .mapToObj(i -> ", c" + (i + 1) + " as (select (select a from c" + i + ") a)")
                                .collect(Collectors.joining())
                        + " select * from c" + n);
        List<String> outcomes = new ArrayList<>();
        Runnable all = () -> shapes.forEach(
                shape -> outcomes.add(IntStream.of(1, 2, 3, 4, 5, 6, 8, 10, 11, 24, 48, 96, 190, 990, 20_000)
                        .mapToObj(n -> state(shape.apply(n)))
                        .distinct()
                        .collect(Collectors.joining(" "))));
        // Half of a thread's usual stack.
        Thread thread = new Thread(null, all, "shallow", 512 << 10);
        thread.start();
        thread.join();
        assertThat(outcomes).hasSameSizeAs(shapes).allMatch(states -> states.matches("ok( 5400[01])+"));
    }

    @Test
    void theRealLimitEndsAnEndlessStatementAndTheTransactionGoesOn() throws SQLException {
        try (SoloCluster<SqlService> cluster = SoloCluster.of(SqlService::new);
                TextConnection caller = new TextConnection(cluster.client("ada"))) {
            caller.run("create table u (s varchar)");
            String endless = "with recursive r (i) as (select 1 union all select i + 1 from r)"
                    + " select count(*) from r where length(repeat('x', i)) < 0 or i > 0";
            String costly = "select length(repeat(s, 16000000)) from u";
            caller.run("insert into u values " + String.join(", ", Collections.nCopies(25, "('x')")));
            caller.begin();
            assertThat(caller.attempt(costly)).startsWith("!54001 The statement was cut off");
            assertThat(caller.run("delete from u where s = 'y'")).isEqualTo("#0");
            assertThat(caller.attempt(costly)).startsWith("!54001 The transaction is past");
            assertThat(caller.attempt(endless)).startsWith("!54001 The transaction is past");
            assertThat(caller.commit()).isEqualTo("ok");
        }
    }

    @Test
    void aWholeKeyIsPreferredToAnIndexThatSharesItsStart() {
        assertThat(state("insert into pair select 1, id, n from t")).isEqualTo("ok");
        assertThat(state("select sum((select c from pair where a = 1 and b = t.id)) from t"))
                .isEqualTo("ok");
        assertThat(state("select sum((select c from pair where a = 1 and c = t.n and b in (t.id, 0))) from t"))
                .isEqualTo("ok");
        session.rollBack();
    }

    @Test
    void aSubqueryOfTextsIsComparedByNumber() {
        assertThat(state("insert into pair values (9, 0, 0), (10, 0, 0), (11, 0, 0), (100, 0, 0)"))
                .isEqualTo("ok");
        String texts = " (values '9', '09', '10', '100', '2', '30')";
        for (String test : List.of("a in", "a + 0 in", "a = any", "not a not in")) {
            assertThat(run("select count(*) n from pair where " + test + texts).digest())
                    .as(test)
                    .isEqualTo(run("select count(*) n from pair where a <> 11").digest());
        }
        session.rollBack();
    }

    @Test
    void equalityWithAllOfASubqueryNeitherMissesNorRepeatsRowsOfAnIndex() {
        assertThat(state("insert into pair values (9, 0, 0), (10, 0, 0)")).isEqualTo("ok");
        for (String test : List.of("a = all", "not a <> any", "+a = all", "case when 1 = 1 then a end = all")) {
            String count = "select count(*) n from pair where ";
            assertThat(run(count + test + " (values '9', '09')").digest())
                    .as(test)
                    .isEqualTo(run(count + "a = 9").digest());
            assertThat(run(count + test + " (select a from pair where c = 77)").digest())
                    .as(test)
                    .isEqualTo(run(count + "true").digest());
        }
        session.rollBack();
    }

    @Test
    void equalityWithAllTakesAValueOfUnknownTypeAndAGroupedRow() {
        assertThat(state("insert into pair values (91, 0, 77), (92, 0, 77)")).isEqualTo("ok");
        var one = run("select 1 n").digest();
        String untyped = "select 1 n where nullif(?, 0) = all (select c from pair where a > 90)";
        assertThat(run(new StatementCall(
                                untyped,
                                List.of(List.of(77)),
                                StatementCall.Expected.EITHER,
                                StatementCall.Keys.NONE,
                                0,
                                false,
                                ConnectionTimeZone.UTC))
                        .digest())
                .isEqualTo(one);
        assertThat(run("select 1 n where (select a - b - mod(a, 10), count(*) from pair where a > 90"
                                + " group by a - b - mod(a, 10)) = all (select 90, 2)")
                        .digest())
                .isEqualTo(one);
        session.rollBack();
    }

    @Test
    void evenPastTheParserAClientsSessionCannotReachFiles() {
        for (String sql : List.of("FILE_READ('absent')", "MEMORY_FREE()")) {
            QueryBody select = new QueryBody.Select(
                    false,
                    List.of(new QueryBody.Output(new Expression.Word(sql), "A")),
                    List.of(),
                    null,
                    List.of(),
                    null);
            ParsedStatement past = new ParsedStatement(
                    new QueryExpression(List.of(), select, List.of(), null, null, false), 0, false, false, 0);
            StatementOutcome outcome = new StatementRunner(database, session, "ada", ResultPageCache.PageSink.NOWHERE)
                    .run(past, StatementCall.of(sql), StatementContext.unbounded());
            assertThat(outcome)
                    .isEqualTo(new StatementOutcome.Failure("42000", "Admin rights are required for this operation"));
        }
    }

    private static StatementOutcome untouched() {
        session.rollBack();
        return run("select count(*), sum(n) from t");
    }

    private static String state(String sql) {
        return run(sql) instanceof StatementOutcome.Failure failure ? failure.state() : "ok";
    }

    private static StatementOutcome run(String sql) {
        return run(StatementCall.of(sql));
    }

    private static StatementOutcome run(StatementCall sql) {
        try {
            return new StatementRunner(database, session, "ada", ResultPageCache.PageSink.NOWHERE)
                    .run(
                            DataStatementParser.parse(new TokenCursor(sql.text())),
                            sql,
                            new StatementContext(
                                    AgreedValueSource.PLACEHOLDERS, StatementSemantics.CURRENT, 1L << 32, STEPS));
        } catch (SqlError e) {
            return e.failure();
        }
    }
}
