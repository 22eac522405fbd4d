package io.quorate.cli.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.benchmarks.tpcc.PostgresServer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Generated statements on every engine. {@code -Ddifferential.from} and {@code -Ddifferential.seeds} choose more. */
@Tag("acceptance")
class DifferentialTest {
    private static final int ROWS = 45;
    private static final int STATEMENTS = 500;

    @Test
    void theEnginesAgreeOnEveryStatementThatIsNotRefused() throws Exception {
        long from = Long.getLong("differential.from", 0);
        Map<String, Integer> kinds = new TreeMap<>();
        List<String> disagreements = new ArrayList<>();
        try (PostgresServer postgres = Engines.startPostgres()) {
            for (long seed = from; seed < from + Long.getLong("differential.seeds", 3); seed++) {
                try (Engines engines = new Engines(postgres)) {
                    compare(seed, engines, kinds, disagreements);
                }
            }
        }
        System.out.println("Outcomes: " + kinds + "; disagreements: " + disagreements.size());
        disagreements.stream()
                .sorted(Comparator.comparingInt(String::length))
                .limit(Long.getLong("differential.shown", 10))
                .forEach(System.out::println);

        assertThat(disagreements.size()).isZero();
        int all = kinds.values().stream().mapToInt(Integer::intValue).sum();
        assertThat(kinds.get("rows")).as("queries that gave rows").isGreaterThan(all / 3);
        assertThat(kinds).containsKeys("count", "0AQ00", "22003", "23505", "23506");
    }

    private static void compare(long seed, Engines engines, Map<String, Integer> kinds, List<String> disagreements) {
        Statements statements = new Statements(seed);
        List<String> script = new ArrayList<>(Statements.SCHEMA);
        Stream.generate(statements::insert).limit(ROWS).forEach(script::add);
        Stream.generate(statements::next).limit(STATEMENTS).forEach(script::add);
        script.add("COMMIT");
        for (String sql : script) {
            Map<String, String> outcomes = engines.attempt(sql, List.of(), true);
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
                disagreements.add("Seed " + seed + ": " + sql + differences(outcomes));
                if (!sql.startsWith("SELECT") && !sql.startsWith("(")) {
                    return;
                }
            }
        }
        if (disagreements.isEmpty()) {
            engines.assertSameDumps("after seed " + seed);
        }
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
