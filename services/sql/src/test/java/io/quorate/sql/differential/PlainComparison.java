package io.quorate.sql.differential;

import io.quorate.sql.backends.ComparableResult;
import io.quorate.testkit.postgres.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Runs generated statements on the service, on plain H2 and on plain PostgreSQL. Where those two agree with each other, the
 * service must agree with them or fail, except in the ways that docs/reference/sql-engines.md lists.
 *
 * <p>The comparison lets these listed differences through: an overflow that does not happen here, a division by zero in
 * what a statement may leave out, a quotient with more places, a conversion that stops at the year 9999, and a choice
 * of timestamps that has no zone here. It also passes an answer that H2 gives when it uses no index, and a statement
 * that contains a text on which the plain engines disagree.
 */
public final class PlainComparison {
    private static final int ROWS = 45;
    private static final int STATEMENTS = 500;

    /** How many statements had each verdict. */
    public final Map<String, Integer> verdicts = new TreeMap<>();

    public final List<String> differences = new ArrayList<>();

    /** Makes its tables in the service, and drops them again. */
    public void run(long seed, Connection service, PostgresServer server) throws SQLException {
        StatementGenerator statements = new StatementGenerator(seed, true);
        try (PlainEngine h2 = PlainEngine.h2();
                PlainEngine postgres = PlainEngine.postgres(server);
                Statement direct = service.createStatement()) {
            for (String sql : StatementGenerator.SCHEMA) {
                direct.execute(sql);
            }
            for (int i = 0; i < ROWS + STATEMENTS; i++) {
                // A literal with an exponent is a float to the service, and exact to the plain engines.
                String sql = (i < ROWS ? statements.insert() : statements.next())
                        .replaceAll("\\d+E-?\\d+", "CAST($0 AS DOUBLE)");
                boolean changes = sql.matches("(?s)(INSERT|UPDATE|DELETE).*");
                if (!changes && !sql.matches("(?s)(SELECT|\\().*")) {
                    continue;
                }
                ComparableResult ours = ComparableResult.of(service, sql);
                judge(seed, sql, ours, h2, postgres);
                if (changes && !ours.failed()) {
                    // The three may rightly have parted, and must start the next statement alike.
                    h2.copyFrom(service);
                    postgres.copyFrom(service);
                }
            }
            for (String table : List.of("h", "q", "p")) {
                direct.execute("DROP TABLE " + table);
            }
        }
    }

    /** The portable dialect follows H2 in some functions of text and PostgreSQL in others, so a mix can differ from both. */
    private static boolean disagreeOnATextWithin(String sql, PlainEngine h2, PlainEngine postgres) throws SQLException {
        for (String part : StatementParts.queries(sql)) {
            ComparableResult one = h2.attempt(part);
            ComparableResult other = postgres.attempt(part);
            if (!one.failed()
                    && !other.failed()
                    && (one.hasText() || part.startsWith("SELECT CHAR_LENGTH("))
                    && !one.values().equals(other.values())) {
                return true;
            }
        }
        return false;
    }

    private void judge(long seed, String sql, ComparableResult ours, PlainEngine plainH2, PlainEngine postgres)
            throws SQLException {
        ComparableResult h2 = plainH2.attempt(sql);
        String verdict;
        if (!h2.agreesWith(postgres.attempt(sql))) {
            verdict = "the engines disagree";
        } else if (ours.failed() ? h2.failed() : ours.agreesWith(h2)) {
            verdict = "all agree";
        } else if (ours.failed() && !ours.state().equals("HY000")) {
            verdict = "fails here with " + ours.state();
        } else if (!h2.failed() && ours.hasMorePlacesThan(h2)) {
            verdict = "has more places here";
        } else if (!h2.failed() && h2.lines().stream().anyMatch(line -> line.contains("+10000-01-01"))) {
            verdict = "stops at the year 9999 here";
        } else if (sql.contains("WITH TIME ZONE '") && ours.inInstants().agreesWith(h2.inInstants())) {
            verdict = "gives the same instants without a zone here";
        } else if (h2.state().equals("22003")) {
            verdict = "does not overflow here";
        } else if (h2.state().equals("22012") && sql.matches("(?s).*( LIMIT | JOIN |FROM \\(SELECT ).*")) {
            verdict = "divides by zero only in what it may leave out";
        } else if (ours.agreesWith(plainH2.attempt(sql.replaceAll("\\b[pq] a\\d+", "$0 USE INDEX ()")))) {
            // H2's search for a CHAR can miss rows, and its answer then meets PostgreSQL's only by chance.
            verdict = "H2 gives this answer when it uses no index";
        } else if (disagreeOnATextWithin(sql, plainH2, postgres)) {
            verdict = "the engines agree on the whole, but not on a text within";
        } else {
            verdict = "differs";
            differences.add(
                    "Seed " + seed + ": " + sql + "\n  here:  " + ours.against(h2) + "\n  plain: " + h2.against(ours));
        }
        verdicts.merge(verdict, 1, Integer::sum);
    }
}
