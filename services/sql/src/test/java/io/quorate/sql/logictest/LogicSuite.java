package io.quorate.sql.logictest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import io.quorate.sql.SqlService;
import io.quorate.sql.TextConnection;
import io.quorate.sql.logictest.LogicRecord.Result;
import io.quorate.sql.logictest.LogicRecord.Verdict;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.SoloCluster;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * SQLite's logic tests through the driver, beside plain H2; the profile {@code logic} runs it. {@code -Dlogic.files}
 * takes a regular expression for the files, and {@code -Dlogic.replicas=4} runs them on a cluster over loopback.
 */
class LogicSuite {
    /** In the portable dialect, which refuses more, only wrong answers fail the test. */
    private static final boolean PORTABLE = "portable".equals(System.getProperty("logic.dialect"));

    private static final Supplier<SqlService> SERVICE = PORTABLE ? SqlService::portable : SqlService::new;
    private static final List<String> EVIDENCE = List.of(
            "in1",
            "in2",
            "slt_lang_aggfunc",
            "slt_lang_createview",
            "slt_lang_dropindex",
            "slt_lang_droptable",
            "slt_lang_dropview",
            "slt_lang_reindex",
            "slt_lang_replace",
            "slt_lang_update");

    static Stream<String> files() {
        return Stream.of(
                        IntStream.rangeClosed(1, 5).mapToObj(i -> "select" + i),
                        EVIDENCE.stream().map(name -> "evidence/" + name),
                        Stream.of("between", "commute", "delete", "in", "orderby", "orderby_nosort", "random", "view")
                                // The jar's first file of views is empty.
                                .map(folder -> "index/" + folder + "/10/slt_good_" + (folder.equals("view") ? 1 : 0)),
                        Stream.of("aggregates", "expr", "groupby", "select")
                                .map(folder -> "random/" + folder + "/slt_good_0"))
                .flatMap(Function.identity())
                .filter(name -> name.matches(System.getProperty("logic.files", ".*")));
    }

    @ParameterizedTest
    @MethodSource("files")
    void passesWhatPlainH2PassesAndGivesNoWrongAnswer(String file) throws IOException, SQLException {
        int replicas = Integer.getInteger("logic.replicas", 1);
        if (replicas == 1) {
            try (SoloCluster<SqlService> cluster = SoloCluster.of(SERVICE)) {
                compare(file, cluster.client("ada"));
            }
            return;
        }
        try (LocalCluster cluster =
                        LocalCluster.builder(SERVICE).replicas(replicas).start();
                Client client = cluster.client()) {
            compare(file, client);
            assertThat(client.audit().agree()).isTrue();
        }
    }

    private static void compare(String file, Client client) throws IOException, SQLException {
        List<LogicRecord> records;
        try (InputStream in = LogicSuite.class.getResourceAsStream("/test/" + file + ".test")) {
            records = LogicRecord.parse(new String(in.readAllBytes(), UTF_8));
        }
        int passedByH2 = 0;
        int wrongLikeH2 = 0;
        Map<String, Integer> failures = new TreeMap<>();
        List<String> wrong = new ArrayList<>();
        try (TextConnection ours = new TextConnection(client);
                Connection plain = DriverManager.getConnection("jdbc:h2:mem:")) {
            for (LogicRecord record : records) {
                Result reference = record.runOn(plain);
                Result result = record.runOn(ours.connection);
                passedByH2 += reference.verdict() == Verdict.PASSED ? 1 : 0;
                if (result.verdict() == Verdict.WRONG && result.equals(reference)) {
                    wrongLikeH2++;
                } else if (result.verdict() == Verdict.WRONG) {
                    wrong.add(record.sql() + " gave " + result.detail() + " for " + record.expected());
                } else if (result.verdict() == Verdict.FAILED && reference.verdict() == Verdict.PASSED) {
                    if (failures.merge(result.detail().replaceAll("[0-9]+(?=[,:])", "N"), 1, Integer::sum) == 1) {
                        System.out.println("  " + result.detail() + " <- " + record.sql());
                    }
                }
            }
        }
        int failed = failures.values().stream().mapToInt(Integer::intValue).sum();
        System.out.printf(
                "%s: %d records, plain H2 passes %d, of which %d fail here; %d wrong; %d differ from SQLite on both%n",
                file, records.size(), passedByH2, failed, wrong.size(), wrongLikeH2);
        assertThat(passedByH2).isPositive();
        assertThat(wrong).isEmpty();
        // The evidence files are short, and test SQLite's own extensions.
        assertThat(PORTABLE ? 0 : failed)
                .isLessThanOrEqualTo(file.startsWith("evidence") ? passedByH2 / 10 : passedByH2 / 100);
    }
}
