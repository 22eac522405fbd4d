package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.quorate.testkit.SoloCluster;
import java.math.BigDecimal;
import java.sql.BatchUpdateException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The limits on what is stored and parsed, through the driver. */
class SqlLimitsTest {
    private final SoloCluster<SqlService> cluster = SoloCluster.of(SqlService::new);
    private final TextConnection ada = new TextConnection(cluster.client("ada"));
    private final SqlAdministrator administrator = new SqlAdministrator(cluster::administer);

    @AfterEach
    void close() throws SQLException {
        ada.close();
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"delete from chain where a = 0", "update chain set b = 1 where a = 0"})
    void aCascadeStopsAtItsLimitWithinHalfAStack(String change) throws InterruptedException {
        ada.run("create table chain (a int, b int, parent int, primary key (a, b),"
                + " foreign key (parent, b) references chain on delete cascade on update cascade)");
        ada.run("insert into chain with recursive r (i) as (select 0 union all select i + 1 from r where i < 3000)"
                + " select i, 0, nullif(i - 1, -1) from r");
        List<String> outcomes = new ArrayList<>();
        Runnable both = () -> {
            outcomes.add(ada.attempt(change));
            for (int last = 2900; last >= 100; last -= 100) {
                ada.run("delete from chain where a = ?", last + 1);
            }
            outcomes.add(ada.attempt(change));
        };
        Thread thread = new Thread(null, both, "shallow", 512 << 10);
        thread.start();
        thread.join();
        assertThat(outcomes)
                .containsExactly("!54000 The limit on the depth to which foreign keys cascade is 100.", "#1");
        assertThat(ada.run("select count(*) from chain where b = 0")).isEqualTo("0");
    }

    @Test
    void aParameterIsGuardedByItsOwnTypeInEachSetOfABatch() throws SQLException {
        ada.run("create table t (n numeric, s varchar)");
        ada.run("insert into t values (?, ?)", "12", "1E300000000");
        assertThat(ada.attempt("insert into t (n) values (?)", "1E300000000")).startsWith("!22003");
        assertThat(ada.attempt("select 1 from t where n = ?", "1E300000000")).startsWith("!22003");
        assertThat(ada.attempt("select 1 from t where s = ?", BigDecimal.ONE)).startsWith("!22003");
        assertThat(ada.run("select n from t where s = ? and n = ?", "1E300000000", "12"))
                .isEqualTo("12");
        try (PreparedStatement add = ada.connection.prepareStatement("update t set n = n + ?")) {
            for (Object value : List.of(1, "2", 3.0, "1E300000000")) {
                add.setObject(1, value);
                add.addBatch();
            }
            assertThat(catchThrowable(add::executeBatch))
                    .isInstanceOfSatisfying(
                            BatchUpdateException.class,
                            stopped -> assertThat(stopped.getSQLState()).isEqualTo("22003"));
        }
        assertThat(ada.run("select n from t")).isEqualTo("18");
    }

    @Test
    void aRowAndAKeyHaveALargestSize() {
        ada.run("create table t (k varchar primary key, a varchar, b varchar, c varchar)");
        ada.run("insert into t (k, a) values (repeat('k', 8192), repeat('x', 12000000))");
        assertThat(ada.attempt("update t set b = a, c = a"))
                .startsWith("!54000 The limit on the characters and bytes of a row");
        assertThat(ada.attempt("update t set k = k || 'k'")).startsWith("!54000 The limit on the length of K");
        assertThat(ada.attempt("create index on t (a)")).startsWith("!54000 The limit on the length of A");
    }

    @Test
    void theQuotaRefusesGrowthAloneAndIsCountedAlikeAfterARestore() throws SQLException {
        ada.run("create table t (id int primary key, s varchar, n numeric(9, 2) default 1)");
        administrator.setQuota(50_000);
        ada.run("insert into t (id, s) values (1, repeat('x', 10000)), (2, repeat('x', 10000))");
        SqlAdministrator.Usage usage = administrator.usage();
        assertThat(usage.storedBytes()).isBetween(40_000L, 42_000L);
        for (String growth : List.of(
                "insert into t (id, s) select id + 2, s from t",
                "update t set s = s || s",
                "alter table t add c varchar default repeat('x', 10000)")) {
            assertThat(ada.attempt(growth)).as(growth).startsWith("!53100");
        }
        try (TextConnection open = new TextConnection(cluster.client("bob")).begin()) {
            open.run("delete from t where id = 1");
            open.run("insert into t (id, s) values (3, repeat('y', 10000))");
            assertThat(open.attempt("insert into t (id, s) values (4, repeat('y', 10000))"))
                    .startsWith("!53100");
            assertThat(administrator.usage()).isEqualTo(usage);
            assertThat(open.commit()).isEqualTo("ok");
        }
        assertThat(administrator.usage()).isEqualTo(usage);
        cluster.restart();
        assertThat(administrator.usage()).isEqualTo(usage);
        administrator.setQuota(0);
        assertThat(ada.run("update t set s = 'short'")).isEqualTo("#2");
        ada.run("drop table t");
        assertThat(administrator.usage().storedBytes()).isZero();
    }

    @Test
    void aLongDefaultIsChargedForEachRow() {
        administrator.setQuota(Long.MAX_VALUE);
        cluster.setMemoryBudget(1L << 40);
        ada.run("create table t (id int primary key)");
        ada.run("insert into t with recursive r (i) as (select 1 union all select i + 1 from r where i < 200) table r");
        assertThat(ada.attempt("alter table t add c varbinary default cast(repeat('x', 16000000) as varbinary)"))
                .startsWith("!54001");
        assertThat(ada.run("select * from t where id = 1")).isEqualTo("1");
    }

    @Test
    void withHasALimitAndNothingIsParsedForAnIdentityWithoutRights() throws SQLException {
        String many = IntStream.range(0, 30_000)
                .mapToObj(i -> "c" + i + " as (table t" + i + ")")
                .collect(Collectors.joining(",", "with ", " select 1"));
        assertThat(ada.attempt(many)).startsWith("!54000 The limit on the entries of WITH");
        administrator.setRights("ada", Set.of());
        assertThat(ada.attempt("select (")).startsWith("!42501");
        assertThat(ada.attempt("insert (")).startsWith("!42501");
        assertThat(ada.begin().attempt("select (")).startsWith("!42501");
    }

    @Test
    void aTimestampKeepsItsInstantWhereverItMeetsAZonedValue() throws SQLException {
        ada.run("create table t (id int primary key, at timestamp with time zone, plain timestamp)");
        ada.run("insert into t values (1, '2024-01-01 12:00:00Z', '2024-01-01 21:00:00')");
        Calendar tokyo = Calendar.getInstance(TimeZone.getTimeZone("GMT+9"), Locale.ROOT);
        for (String condition : List.of(
                "at between ? and ?",
                "? between at and at",
                "at in (?, ?)",
                "? in (select at from t)",
                "(id, at) = (1, ?)",
                "at = coalesce(?, at)",
                "coalesce(at, at) = ?",
                "at = case when id = 1 then ? end",
                "case at when ? then true end",
                "at = cast(? as timestamp with time zone)",
                "at - interval '0' day = ?",
                "(select max(at) from t) = ?",
                "at = any (select ? union select at from t where id = 0)",
                "plain between ? and ?")) {
            try (PreparedStatement query = ada.connection.prepareStatement("select id from t where " + condition)) {
                for (int i = 1; i <= condition.chars().filter(c -> c == '?').count(); i++) {
                    query.setTimestamp(i, Timestamp.from(Instant.parse("2024-01-01T12:00:00Z")), tokyo);
                }
                assertThat(TextConnection.text(query.executeQuery()))
                        .as(condition)
                        .isEqualTo("1");
            }
        }
    }
}
