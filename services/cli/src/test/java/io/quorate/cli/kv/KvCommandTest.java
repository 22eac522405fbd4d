package io.quorate.cli.kv;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.cli.Run;
import io.quorate.cli.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The client commands, against one replica process. */
@Tag("acceptance")
class KvCommandTest {
    private static final int MAX_BYTES = 100_000;

    @TempDir
    static Path scratch;

    private static TestCluster cluster;

    @BeforeAll
    static void start() {
        cluster = new TestCluster(scratch.resolve("cluster"));
        assertThat(cluster.up("--replicas", "1", "--fault-model", "crash", "--set", "request.max-bytes=" + MAX_BYTES)
                        .succeeds()
                        .err())
                .contains("this one is new and empty");
    }

    @AfterAll
    static void stop() throws Exception {
        cluster.close();
    }

    @Test
    void eachOutcomeHasItsExitCode() throws IOException {
        cluster.run("kv", "put", "basic/é", "@text").succeeds();
        assertThat(cluster.run("kv", "add", "basic/n", "-5").out()).isEqualTo("-5\n");
        assertThat(cluster.run("kv", "scan", "basic/").out()).isEqualTo("basic/n\t-5\nbasic/é\t@text\n");
        cluster.run("kv", "add", "basic/é", "1").fails(2, "decimal");
        cluster.run("kv", "delete", "basic/é").succeeds();
        assertThat(cluster.run("kv", "get", "basic/é").fails(1, "basic/é").out())
                .isEmpty();
        Path large = Files.write(scratch.resolve("large"), new byte[2 * MAX_BYTES]);
        cluster.run("kv", "put", "basic/large", "--file", large.toString()).fails(4, "request.max-bytes");
        cluster.run("bench").fails(2, "--service echo");
    }

    @Test
    void anIdentityWorksFromItsAdditionUntilItsRevocation() {
        cluster.run("client", "add", "billing", "--all").succeeds();
        cluster.run("kv", "put", "identity/a", "1", "--as", "billing").succeeds();
        cluster.run("client", "add", "billing").fails(2, "still works");
        cluster.run("client", "add", "../up").fails(2, "not a path");
        cluster.run("client", "add", "@admin").fails(2, "ASCII letters");
        cluster.run("client", "revoke", "biling").fails(1, "spelling");
        cluster.run("client", "revoke", "billing").succeeds();
        cluster.run("kv", "get", "identity/a", "--as", "billing").fails(4, "revoked");
        cluster.run("status", "--as", "billing").fails(4, "revoked");
        cluster.run("client", "add", "billing").succeeds();
        assertThat(cluster.run("kv", "get", "identity/a", "--as", "billing").out())
                .isEqualTo("1\n");
    }

    @Test
    void theShellAnswersEachCommandWithOneLine() {
        String script = """
                kv put shell/a 'two  words'\r

                kv get shell/a --raw
                kv get shell/a
                kv get shell/none
                kv get 'open
                frobnicate
                kv put shell/b --file -
                kv scan shell/ --limit 1
                kv add shell/n 2""";
        List<JsonNode> replies = cluster.runWithInput(script, "shell", "--json")
                .succeeds()
                .out()
                .lines()
                .map(Run::parse)
                .toList();
        assertThat(replies.stream()
                        .map(reply -> reply.get("ok").asBoolean()
                                ? reply.path("value").toString()
                                : reply.get("error").asText()))
                .containsExactly(
                        "",
                        "\"two  words\"",
                        "\"two  words\"",
                        "not-found",
                        "invalid",
                        "invalid",
                        "invalid",
                        "[{\"key\":\"shell/a\",\"value\":\"two  words\"}]",
                        "\"2\"");
    }

    @Test
    void oneShellLinesOptionsDoNotCarryOverToTheNext() {
        String script =
                "kv put carry/a 1\nkv put carry/b 2\nkv scan carry/ --limit 1\nkv scan carry/\nkv put carry/c\n";
        assertThat(cluster.runWithInput(script, "shell").fails(2, "VALUE").out())
                .isEqualTo("carry/a\t1\ncarry/a\t1\ncarry/b\t2\n");
    }

    @Test
    void anImportLargerThanARequestComesBackInTheExport() {
        String rows = IntStream.range(1000, 4000)
                .mapToObj(i -> "bulk/" + i + ",\"" + "x,".repeat(50) + "\"\n")
                .collect(Collectors.joining());
        cluster.runWithInput("key,value\n" + rows, "kv", "import", "-").succeeds();
        assertThat(cluster.run("kv", "export").succeeds().out())
                .startsWith("key,value\n")
                .contains(rows);
    }

    @Test
    void aBadOrOversizeRowStopsAnImportBeforeItWrites() {
        String start = "key,value\nunwritten/a,1\nunwritten/b";
        cluster.runWithInput(start + "\n", "kv", "import", "-").fails(2, "Line 3");
        cluster.runWithInput(start + "," + "x".repeat(2 * MAX_BYTES), "kv", "import", "-")
                .fails(4, "Line 3", "request.max-bytes");
        cluster.runWithInput(start + ",1\n,no key", "kv", "import", "-").fails(2, "Line 4");
        cluster.run("kv", "scan", "unwritten/").fails(1, "unwritten/");
    }

    @Test
    void anEmptyFileIsAnErrorUnlessItIsJsonLines() throws IOException {
        cluster.run(
                        "kv",
                        "import",
                        Files.createFile(scratch.resolve("empty.csv")).toString())
                .fails(2, "header");
        cluster.run(
                        "kv",
                        "import",
                        Files.createFile(scratch.resolve("empty.jsonl")).toString())
                .succeeds();
    }

    @Test
    void theLargestPutCanBeImportedScannedAndWatched() {
        String value = "x".repeat(MAX_BYTES - 11 - "edge".length());
        cluster.runWithInput("key,value\nedge," + value + "x", "kv", "import", "-")
                .fails(4, "Line 2");
        cluster.runWithInput("key,value\nedge," + value, "kv", "import", "-", "--progress")
                .succeeds();
        String revision = cluster.run("kv", "get", "edge", "--details", "--json")
                .json()
                .get("revision")
                .asText();
        assertThat(cluster.run("kv", "scan", "edge").out()).contains(value);
        assertThat(cluster.run("kv", "watch", "edge", "--from-revision", revision, "--count", "1")
                        .out())
                .contains(value);
    }

    @Test
    void conditionsTransactionsAndRangesAnswerInTheShell() {
        String script = """
                kv put t/a 1 --if-absent
                kv put t/a 2 --if-absent
                kv put t/a 2 --if-value 1
                kv txn --if 'value t/a 2' --if 'not exists t/b' --then 'add t/b 5' --then "delete 't/no such'"
                kv txn --if 'missing t/b' --else 'count t/'
                kv add t/b 1 --idempotency-key first
                kv add t/b 1 --idempotency-key first
                kv add t/b 1
                kv scan t/ --reverse --keys
                kv count t/ --before t/b
                kv count t/ --at 0
                kv watch t/a
                kv watch t/none --for 10ms
                kv delete t/a --if-revision 999999
                kv delete --prefix t/
                kv lease renew 999999""";
        assertThat(cluster.runWithInput(script, "shell", "--json")
                        .succeeds()
                        .out()
                        .lines()
                        .map(Run::parse)
                        .map(reply -> reply.path("error").asText() + reply.path("value")))
                .containsExactly(
                        "",
                        "condition-false",
                        "",
                        "[5,false]",
                        "condition-false[2]",
                        "\"6\"",
                        "\"6\"",
                        "\"7\"",
                        "[{\"key\":\"t/b\"},{\"key\":\"t/a\"}]",
                        "1",
                        "0",
                        "invalid",
                        "[]",
                        "condition-false",
                        "2",
                        "not-found");
    }

    @Test
    void aNarrowedIdentityIsDeniedAndWhatItDidCanBeRewound() {
        cluster.run("client", "add", "intern").succeeds();
        cluster.run("kv", "history", "r/a").fails(4, "Retention is off");
        cluster.run("kv", "configure", "--retention", "7").fails(2, "unit");
        cluster.run("kv", "configure", "--retention", "0", "--as", "intern").fails(4, "administrator");
        cluster.run("kv", "configure", "--retention", "30d").succeeds();
        cluster.run("kv", "access", "set", "intern", "--write", "r/").succeeds();
        String revision =
                cluster.run("kv", "put", "r/a", "good", "--details").out().strip();
        cluster.run("kv", "put", "r/a", "bad", "--as", "intern").succeeds();
        cluster.run("kv", "export", "--as", "intern").fails(4, "may not read");
        cluster.run("backup", scratch.resolve("stolen").toString(), "--as", "intern")
                .fails(4, "backup");
        cluster.run("backup", scratch.resolve("own").toString(), "--admin").succeeds();
        cluster.runWithInput("key,value\nr/b,1\nelse,2", "kv", "import", "-", "--as", "intern")
                .fails(4, "Line 3");
        assertThat(cluster.run("kv", "get", "r/a", "--at", revision).out()).isEqualTo("good\n");
        cluster.run("kv", "rewind", "--by", "intern", "--to", revision).succeeds();
        assertThat(cluster.run("kv", "history", "r/a", "--json").json().findValuesAsText("writer"))
                .containsExactly("client", "intern", "client");
        assertThat(cluster.run("kv", "export", "r/", "--format", "jsonl").out())
                .isEqualTo("{\"key\":\"r/a\",\"value\":\"good\"}\n");
    }

    @Test
    void aProgramRunsUnderALockWithItsTokenAndExitCode() throws IOException {
        Path token = scratch.resolve("token");
        cluster.run(
                        "kv",
                        "lock",
                        "job",
                        "--ttl",
                        "10m",
                        "--",
                        "sh",
                        "-c",
                        "echo $QUORATE_FENCING_TOKEN > \"$0\"; exit 7",
                        token.toString())
                .fails(7, "exited with 7");
        assertThat(Long.parseLong(Files.readString(token).strip())).isPositive();
        cluster.run("kv", "leader", "job").fails(1, "Nobody");
    }

    @Test
    void ycsbVerifiesWhatItLoadedAndItsOwnFailuresAreNotSuccess() throws Exception {
        String common = " -P ../../config/ycsb/workloadf -threads 4 -p recordcount=50 -p operationcount=200"
                + " -p scanproportion=0.2 -p maxscanlength=5 -p dataintegrity=true";
        assertThat(cluster.runAsProcess(("ycsb load" + common).split(" "))
                        .succeeds()
                        .out())
                .contains("[INSERT], Return=OK, 50");
        String out = cluster.runAsProcess(("ycsb run" + common).split(" "))
                .succeeds()
                .out();
        assertThat(out.lines().filter(line -> line.contains("Return=")).map(line -> line.replaceAll(", \\d+$", "")))
                .containsExactlyInAnyOrder(
                        "[READ], Return=OK", "[UPDATE], Return=OK", "[SCAN], Return=OK", "[VERIFY], Return=OK");
        cluster.runAsProcess("ycsb", "run", "-unknown").fails(2, "YCSB did not run");
    }
}
