package io.quorate.cli.tuples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.cli.Run;
import io.quorate.cli.TestCluster;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.service.Contents;
import io.quorate.tuples.service.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TupleCommandTest {
    /** Found through a class path of the test's making. */
    public static final class AppendOnly implements Policy {
        @Override
        public boolean allows(Attempt attempt, Contents space) {
            return attempt.action() == Policy.Action.INSERT || attempt.action() == Policy.Action.READ;
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            job                          | 1  | a JSON array
            ``                           | 1  | a JSON array
            {"a":1}                      | 1  | a JSON array
            []                           | 2  | at least one field
            [job,1]                      | 2  | field 1 is not JSON
            ["a", 'b']                   | 7  | field 2 is not JSON
            ["a" 1]                      | 6  | comma or ] must follow field 1
            ["a",]                       | 6  | field 2 is not JSON
            ["a",1                       | 7  | ends before
            ["a                          | 4  | ends before
            ["a"] x                      | 7  | follows the ]
            ["😀",null]                  | 6  | field 2 is null
            [1,[2]]                      | 4  | do not nest
            [1,99999999999999999999]     | 4  | 64 bits
            [1e999]                      | 2  | too large for a double
            [1,{"base64":"?"}]           | 4  | not Base64
            [1,{"base64":"AQ==","a":1}]  | 4  | an object other than
            ["\\ud83d"]                  | 2  | half of a surrogate pair
            """)
    void aMalformedTupleNamesThePositionOfItsMistake(String text, int position, String reason) {
        assertThatThrownBy(() -> TupleJson.tuple(text))
                .hasMessageMatching(".* position " + position + "[ :].*")
                .hasMessageContaining(reason);
    }

    @Test
    void whatIsPrintedReadsBackAsTheSameTuple() throws IOException {
        Tuple tuple = Tuple.of(
                "\u001b[2J\u009b\"😀", Long.MIN_VALUE, 1.0, -0.0, 1e300, Double.NaN, false, new byte[] {0, -1}, "");
        String line = TupleJson.line(tuple);
        assertThat(line).doesNotContain("\u001b", "\u009b");
        assertThat(TupleJson.tuple(line)).isEqualTo(tuple);
    }

    @Test
    @Tag("acceptance")
    void theCommandsAndTheirLinesInTheShell(@TempDir Path scratch) throws Exception {
        Path services = Files.createDirectories(scratch.resolve("classes/META-INF/services"));
        Files.writeString(services.resolve(Policy.class.getName()), AppendOnly.class.getName());
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            cluster.up("--replicas", "1", "--service", "tuples", "--classpath", scratch + "/classes")
                    .succeeds();
            cluster.run("tuple", "out", "[\"job\",1]", "[\"job\",2.0]").succeeds();
            assertThat(cluster.run("tuple", "rdall", "[\"job\",null]").out()).isEqualTo("[\"job\",1]\n[\"job\",2.0]\n");
            cluster.run("tuple", "inp", "[\"job\",2]").fails(1, "No tuple matches");
            cluster.run("tuple", "in", "[null]", "--wait", "50ms").fails(1, "No tuple matches");
            cluster.run("tuple", "out", "[1]", "--space", "none").fails(2, "no space 'none'");
            cluster.run("kv", "get", "a").fails(2, "tuple space");

            String answers =
                    cluster.runWithInput("""
                    tuple space create log --policy AppendOnly --max-bytes 700
                    tuple out '[1]' --space log --readers client
                    tuple out '[2]' --space log
                    tuple inp '[1]' --space log
                    tuple rd '[1]' --wait 50ms --timeout 90s
                    tuple in '["job",null]'
                    tuple cas '["job",null]' '[3]'
                    tuple replace '["job",null]' '[3]' --ttl 1h
                    tuple renew '[3]' --ttl 1h
                    tuple rdall '[null]'
                    tuple count '[null,null]'
                    tuple out '[3'
                    tuple space configure default --inserters bob
                    tuple space configure default --inserters bob --admin
                    tuple out '[4]'
                    """, "shell", "--json").succeeds().out();
            assertThat(answers.lines().map(Run::parse).map(TupleCommandTest::gist))
                    .containsExactly(
                            "",
                            "",
                            "refused",
                            "denied",
                            "not-found",
                            "[\"job\",1]",
                            "condition-false",
                            "[\"job\",2.0]",
                            "",
                            "[[3]]",
                            "0",
                            "invalid",
                            "denied",
                            "",
                            "denied");

            String file = scratch.resolve("backup").toString();
            cluster.run("backup", file).fails(4, "--admin");
            cluster.run("backup", file, "--admin").succeeds();
        }
    }

    private static String gist(JsonNode answer) {
        return answer.get("ok").asBoolean()
                ? answer.path("value").toString()
                : answer.get("error").asText();
    }
}
