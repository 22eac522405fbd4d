package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.cli.Run;
import io.quorate.cli.TestCluster;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OperatorCommandsTest {
    @TempDir
    Path scratch;

    @Test
    void aReplicaOnItsOwnKeysIsWatchedAndRenewed() throws Exception {
        String secret = scratch.resolve("host/keys.pem").toString();
        String printed = Run.of("keys", secret).succeeds().out();
        assertThat(Run.of("keys", secret).succeeds().out()).isEqualTo(printed);
        String keys = Files.writeString(
                        scratch.resolve("0.pub"), printed.replace("\n", "\r\n"), StandardCharsets.UTF_16)
                .toString();
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            cluster.up("--public-keys", secret).fails(2, "private keys too");
            cluster.up("--public-keys", keys, "--replicas", "4").fails(2, "1 files for 4");
            cluster.up("--public-keys", keys, "--set", "keys.file=" + secret, "--set", "certificate.lifetime=9d")
                    .succeeds();

            List<String> lines = cluster.run("status", "--watch", "--every", "100ms", "--count", "3", "--json")
                    .succeeds()
                    .out()
                    .lines()
                    .toList();
            assertThat(lines)
                    .hasSize(3)
                    .allSatisfy(line -> assertThat(
                                    Run.parse(line).at("/replicas/0/note").asText())
                            .contains("expires"));
            cluster.run("tuple", "out", "[1]").fails(2, "runs the key-value store", "--service");
            cluster.run("sql", "-e", "SELECT 1").fails(2, "runs the key-value store", "--service");
            cluster.run("kv", "txn", "--then", "put a 1 30s").fails(2, "lease");
            cluster.run("member", "remove", "9").fails(1, "no replica 9", "[0]");

            cluster.run("member", "replace", "0", "--public-keys", keys).fails(4, "already");
            Path newcomer = cluster.directory.directories().of(1).directory();
            Path second = Files.writeString(
                    scratch.resolve("1.pub"),
                    Run.of("keys", newcomer.resolve("keys.pem").toString()).out());
            cluster.run("member", "add", "1", "--public-keys", second.toString())
                    .succeeds();
            assertThat(newcomer.resolve("keys.pem")).exists();
            assertThat(newcomer.resolve("credentials.pem")).content().doesNotContain("PRIVATE");
            assertThat(newcomer.resolve("quorate.properties")).content().contains("service=kv");
            cluster.run("member", "remove", "1").succeeds();

            cluster.run("down").succeeds();
            assertThat(cluster.run(
                                    "status",
                                    "--watch",
                                    "--count",
                                    "2",
                                    "--every",
                                    "100ms",
                                    "--timeout",
                                    "200ms",
                                    "--json")
                            .succeeds()
                            .out()
                            .lines())
                    .hasSize(2)
                    .allMatch(line -> line.contains("unavailable"));
            String home = cluster.directory.directories().of(0).directory().toString();
            cluster.run("renew", home, "nowhere", "--lifetime", "400d")
                    .fails(2, "nowhere is not renewed", "before it are");
            cluster.run("up").succeeds();
            assertThat(cluster.run("status", "--json")
                            .json()
                            .at("/replicas/0/note")
                            .asText())
                    .isEmpty();
        }
    }

    @Test
    void aDoubtfulDescriptionIsPointedOut() throws IOException {
        String cluster = scratch.resolve("cluster").toString();
        String empty = Files.createFile(scratch.resolve("0.pub")).toString();
        Run.of("init", "--cluster", cluster, "--public-keys", empty).fails(2, "0.pub is empty");
        assertThat(Run.of("init", "--cluster", cluster, "--replicas", "3")
                        .succeeds()
                        .err())
                .contains("tolerate no fault");
    }

    @Test
    void helpIsACommandToo() {
        assertThat(Run.of("help", "kv", "put").succeeds().out())
                .isEqualTo(Run.of("kv", "put", "--help").out());
        assertThat(Run.of("help").succeeds().out()).contains("Exit codes");
        Run.of("help", "kv", "pt").fails(2, "no command 'pt'");
        Run.of("sql", "SELECT 1").fails(2, "Put -e before");
        Run.of("status", "--count", "2").fails(2, "--watch");
    }
}
