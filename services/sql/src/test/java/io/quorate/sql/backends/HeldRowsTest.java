package io.quorate.sql.backends;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.quorate.sql.differential.EngineCopies;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.portable.translate.StatementCompilation;
import io.quorate.sql.portable.translate.plan.QueryPlan;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.syntax.DataStatementParser;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.TokenCursor;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the engines that share a replica's heap hold while a query runs. */
class HeldRowsTest {
    private static final String DIGITS = "(VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9)";
    private static final int ROWS = 40_000;
    private static final long BUDGET = 16 << 20;

    /** No engine holds a row in fewer bytes. */
    private static final int LEAST_ROW_BYTES = 16;

    @Test
    void aLimitBoundsTheMemoryWhereThePrimaryKeyGivesTheOrder() throws Exception {
        try (EngineCopies engines = new EngineCopies(null)) {
            engines.attempt("CREATE TABLE t (id INT PRIMARY KEY, v INT, w INT)", List.of(), false);
            engines.attempt("CREATE INDEX by_v ON t (v)", List.of(), false);
            assertThat(engines.attempt(
                                    "INSERT INTO t SELECT a * 10000 + b * 1000 + c * 100 + d * 10 + e, d, e + 1 FROM (VALUES 0, 1, 2, 3) a(a), %1$s b(b), %1$s c(c), %1$s d(d), %1$s e(e)"
                                            .formatted(DIGITS),
                                    List.of(),
                                    false)
                            .values())
                    .containsOnly("#" + ROWS);
            String[][] stopped = {
                {"SELECT * FROM t LIMIT 2", "0,0,1|1,0,2"},
                {"SELECT v FROM t ORDER BY id DESC LIMIT 1 OFFSET 10", "8"},
                {"SELECT id, v FROM t WHERE id > 100 AND w = 3 ORDER BY id LIMIT 1", "102,0"},
                {"SELECT 6 / w FROM t ORDER BY id LIMIT 2", "6|3"},
                {"(SELECT id FROM t ORDER BY id LIMIT 1) UNION SELECT 0.5", "0.0|0.5"}
            };
            for (ServiceCopy copy : engines.copies) {
                copy.cluster.setMemoryBudget(BUDGET);
                for (String[] query : stopped) {
                    assertThat(copy.attempt(query[0], List.of(), false))
                            .as(query[0])
                            .isEqualTo(query[1]);
                    assertThat(allocatedBy(copy, query[0]))
                            .as("%s: %s", copy.engine, query[0])
                            .isLessThan(ROWS * LEAST_ROW_BYTES);
                }
                for (String sorted : List.of(
                        "SELECT * FROM t ORDER BY w LIMIT 1",
                        "SELECT * FROM t WHERE v >= 0 ORDER BY id LIMIT 1",
                        "SELECT * FROM t WHERE id < 5 OR id > 5 ORDER BY id LIMIT 1",
                        "SELECT * FROM t ORDER BY id LIMIT 1 OFFSET 39000")) {
                    assertThat(copy.attempt(sorted, List.of(), false))
                            .as(sorted)
                            .startsWith("!53200");
                }
            }
        }
    }

    @Test
    void theSearchForAZeroDivisorCountsItsRowsSinceHsqldbWouldHoldThoseOfAnIn() {
        QueryExpression query = (QueryExpression)
                DataStatementParser.parse(new TokenCursor("SELECT SUM(a / b) FROM (VALUES (1, 0), (2, 0)) v(a, b)"))
                        .statement();
        QueryPlan plan = new StatementCompilation(
                        DatabaseSchema.EMPTY, List.of(), StatementContext.unbounded(), StatementSemantics.CURRENT)
                .query(query, 0);

        assertThat(plan.zeroDivisors().bind(null).sql())
                .contains("(SELECT COUNT(*) FROM")
                .doesNotContain(" IN (");
    }

    private static long allocatedBy(ServiceCopy copy, String sql) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        copy.attempt(sql, List.of(), false);
        return threads.getCurrentThreadAllocatedBytes() - before;
    }
}
