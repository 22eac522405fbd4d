package io.quorate.sql.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.quorate.sql.SqlService;
import io.quorate.sql.backends.ServiceCopy;
import io.quorate.testkit.postgres.PostgresServer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Generated statements on every engine. {@code -Ddifferential.from} and {@code -Ddifferential.seeds} choose more.
 *
 * <p>The three engines of the portable dialect must give the same rows, column types, counts, errors and final dumps,
 * and none may fail on a statement that was admitted. That also holds for {@link HostileStatements}, with the memory
 * budget of a 256 MiB heap. Two replicas of the dialect {@code h2} must agree with each other. {@link PlainComparison}
 * checks each dialect against plain H2 and PostgreSQL, in UTC and in New York.
 */
@Tag("acceptance")
class DifferentialTest {
    private static final int ROWS = 45;
    private static final int STATEMENTS = 500;
    private static final int HOSTILE_STATEMENTS = 200;

    /** That of replicas with heaps of 256 MiB. */
    private static final long SMALL_BUDGET = 64 << 20;

    @Test
    void theEnginesAgreeOnEveryStatementThatIsNotRefused() throws Exception {
        Map<String, Integer> kinds = new TreeMap<>();
        List<String> disagreements = new ArrayList<>();
        try (PostgresServer postgres = EngineCopies.startPostgres()) {
            for (long seed : seeds(3)) {
                try (EngineCopies engines = new EngineCopies(postgres)) {
                    compare(seed, engines, kinds, disagreements);
                }
            }
        }
        assertNone(disagreements, kinds);
        int all = kinds.values().stream().mapToInt(Integer::intValue).sum();
        assertThat(kinds.get("rows")).as("queries that gave rows").isGreaterThan(all / 3);
        assertThat(kinds).containsKeys("count", "0AQ00", "22003", "23505", "23506");
    }

    @Test
    void noEngineFailsOnAHostileStatementThatWasAdmitted() throws Exception {
        Map<String, Integer> kinds = new TreeMap<>();
        List<String> disagreements = new ArrayList<>();
        try (PostgresServer postgres = EngineCopies.startPostgres()) {
            for (long seed : seeds(2)) {
                int before = disagreements.size();
                try (EngineCopies engines = new EngineCopies(postgres)) {
                    engines.copies.forEach(copy -> copy.cluster.setMemoryBudget(SMALL_BUDGET));
                    new HostileStatements(
                                    seed,
                                    sql -> disagreements.size() == before
                                            && !attempt(seed, sql, engines, kinds, disagreements)
                                                    .startsWith("!"))
                            .run(HOSTILE_STATEMENTS);
                    if (disagreements.size() == before) {
                        engines.assertSameDumps("after seed " + seed);
                    }
                }
            }
        }
        assertNone(disagreements, kinds);
        assertThat(kinds).containsKeys("rows", "count", "0AQ00", "54000");
    }

    /** H2 makes choices at random, and by what it did last. None of them may show. */
    @Test
    void twoReplicasOfTheDialectH2GiveTheSameOutcomes() throws Exception {
        Map<String, Integer> kinds = new TreeMap<>();
        List<String> disagreements = new ArrayList<>();
        for (long seed : seeds(3)) {
            try (ServiceCopy one = new ServiceCopy("one", SqlService::new);
                    ServiceCopy other = new ServiceCopy("other", SqlService::new)) {
                for (String sql : script(seed)) {
                    note(
                            seed,
                            sql,
                            Map.of(
                                    "H2",
                                    one.attempt(sql, List.of(), true),
                                    "H2 again",
                                    other.attempt(sql, List.of(), true)),
                            kinds,
                            disagreements);
                }
            }
        }
        assertNone(disagreements, kinds);
        assertThat(kinds).containsKeys("rows", "count");
    }

    @ParameterizedTest
    @CsvSource({"h2, UTC", "h2, America/New_York", "portable, UTC", "portable, America/New_York"})
    void wherePlainH2AndPostgresqlAgreeTheServiceAgreesOrFails(String dialect, String zone) throws Exception {
        assumeTrue(PostgresServer.isInstalled(), "PostgreSQL is not installed");
        PlainComparison comparison = new PlainComparison();
        TimeZone usual = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        try (PostgresServer postgres = EngineCopies.startPostgres();
                ServiceCopy service =
                        new ServiceCopy(dialect, dialect.equals("h2") ? SqlService::new : SqlService::portable)) {
            for (long seed : seeds(1)) {
                comparison.run(seed, service.connection, postgres);
            }
        } finally {
            TimeZone.setDefault(usual);
        }
        assertNone(comparison.differences, comparison.verdicts);
        int all = comparison.verdicts.values().stream()
                .mapToInt(Integer::intValue)
                .sum();
        assertThat(comparison.verdicts.get("all agree")).isGreaterThan(all / 3);
    }

    private static long[] seeds(int usually) {
        long from = Long.getLong("differential.from", 0);
        return LongStream.range(from, from + Long.getLong("differential.seeds", usually))
                .toArray();
    }

    private static void assertNone(List<String> disagreements, Map<String, Integer> kinds) {
        System.out.println("Outcomes: " + kinds + "; disagreements: " + disagreements.size());
        disagreements.stream()
                .sorted(Comparator.comparingInt(String::length))
                .limit(Long.getLong("differential.shown", 10))
                .forEach(System.out::println);
        assertThat(disagreements.size()).isZero();
    }

    private static List<String> script(long seed) {
        StatementGenerator statements = new StatementGenerator(seed, false);
        List<String> script = new ArrayList<>(StatementGenerator.SCHEMA);
        Stream.generate(statements::insert).limit(ROWS).forEach(script::add);
        Stream.generate(statements::next).limit(STATEMENTS).forEach(script::add);
        script.add("COMMIT");
        return script;
    }

    private static void compare(
            long seed, EngineCopies engines, Map<String, Integer> kinds, List<String> disagreements) {
        for (String sql : script(seed)) {
            int before = disagreements.size();
            attempt(seed, sql, engines, kinds, disagreements);
            if (disagreements.size() > before && !sql.startsWith("SELECT") && !sql.startsWith("(")) {
                return;
            }
        }
        if (disagreements.isEmpty()) {
            engines.assertSameDumps("after seed " + seed);
        }
    }

    private static String attempt(
            long seed, String sql, EngineCopies engines, Map<String, Integer> kinds, List<String> disagreements) {
        return note(seed, sql, engines.attempt(sql, List.of(), true), kinds, disagreements);
    }

    /** Counts the kind of outcome, notes a disagreement, and gives the first engine's outcome. */
    private static String note(
            long seed,
            String sql,
            Map<String, String> outcomes,
            Map<String, Integer> kinds,
            List<String> disagreements) {
        String first = outcomes.get("H2");
        kinds.merge(
                first.startsWith("!")
                        ? first.substring(1, 6)
                        : first.startsWith("#") ? "count" : first.endsWith("]") ? "empty" : "rows",
                1,
                Integer::sum);
        if (Set.copyOf(outcomes.values()).size() > 1
                || first.contains("engine cannot")
                || first.contains("The service threw")) {
            disagreements.add("Seed " + seed + ": " + HostileStatements.abridged(sql) + differences(outcomes));
        }
        return first;
    }

    /** Each outcome from about where they part. */
    private static String differences(Map<String, String> outcomes) {
        char[] first = outcomes.get("H2").toCharArray();
        int parting = outcomes.values().stream()
                .mapToInt(other -> Arrays.mismatch(first, other.toCharArray()))
                .filter(at -> at >= 0)
                .min()
                .orElse(0);
        int start = Math.max(0, parting - 30);
        return outcomes.entrySet().stream()
                .map(each -> "\n  " + each.getKey() + ": "
                        + each.getValue()
                                .substring(start, Math.min(each.getValue().length(), start + 90)))
                .collect(Collectors.joining());
    }
}
