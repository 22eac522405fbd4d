package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.cli.TestCluster;
import io.quorate.cli.cluster.members.ProvisionerFile;
import io.quorate.fleet.local.ProcessStopper;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MemberCommandsTest {
    @TempDir
    Path scratch;

    @Test
    void membersComeAndGoAndNobodyEditsAFile() throws IOException, InterruptedException {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            cluster.up("--replicas", "1", "--fault-model", "crash").succeeds();
            cluster.run("kv", "put", "kept", "yes").succeeds();
            cluster.run("client", "add", "idle", "--all").succeeds();

            assertThat(cluster.run("member", "add", "1", "--json")
                            .succeeds()
                            .json()
                            .get("learners"))
                    .hasToString("[1]");
            assertThat(cluster.run("member", "add", "1").succeeds().out()).contains("already");
            cluster.run("member", "add", "1", "--address", "127.0.0.1:9").fails(4, "member move");
            cluster.run("member", "add", "2", "--address", "nowhere").fails(2, "HOST:PORT");
            cluster.run("member", "add", "2", "--set", "log.mod=sync").fails(2, "log.mode");
            cluster.run("member", "set-f", "1").fails(4, "2f+1");
            cluster.run("member", "weigh", "0,", "1").fails(4, "Byzantine");
            cluster.run("member", "set-f", "0", "--heavy", "0,0").fails(2, "different ids");
            assertThat(cluster.run("member", "place", "--json")
                            .succeeds()
                            .json()
                            .get("changed"))
                    .hasToString("false");
            cluster.run("member", "remove", "0").fails(4, "last voting member");
            cluster.run("member", "lead", "1").fails(4, "cannot lead");

            String elsewhere = "127.0.0.1:" + (cluster.basePort + 90);
            cluster.run("member", "move", "1", "--address", elsewhere).succeeds();
            assertThat(cluster.directory.directories().of(1).directory().resolve("view"))
                    .hasSameBinaryContentAs(cluster.directory.admin().resolve("view"));
            cluster.run("member", "remove", "1").succeeds();
            cluster.run("up", "1").fails(2, "has been removed");

            ProcessHandle first = cluster.processes(0).get(0);
            assertThat(cluster.run("fleet", "roll", "--json").succeeds().json().get("members"))
                    .hasToString("[2]");
            assertThat(ProcessStopper.await(List.of(first), ProcessStopper.GRACE))
                    .isEmpty();

            cluster.run("down").succeeds();
            cluster.run("up").succeeds();
            assertThat(cluster.run("kv", "get", "kept", "--as", "idle")
                            .succeeds()
                            .out())
                    .isEqualTo("yes\n");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"place": "echo a:1", "start": ["true"], "stop": ["true"]}      | list of arguments
            {"place": ["true"], "start": ["true"]}                          | no stop command
            {"place": ["true"], "strat": ["true"], "stop": ["true"]}        | 'strat' is unknown
            {"place": ["{host}"], "start": ["true"], "stop": ["true"]}      | only {id}
            {"place": [], "start": ["true"], "stop": ["true"]}              | names no program
            {"format": 2}                                                   | format 2 is unknown
            {"place": ["true"]                                              | line 1
            """, quoteCharacter = '`')
    void aWrongProvisionerFileNamesItsFault(String text, String fault) throws IOException {
        Path file = Files.writeString(scratch.resolve("provisioner.json"), text);
        assertThatThrownBy(() -> ProvisionerFile.read(file, Duration.ofMinutes(1)))
                .hasMessageContaining(fault);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    @DisabledOnOs(OS.WINDOWS)
    void aProvisionerFileIsReadAsEditorsSaveIt(String charset) throws IOException, InterruptedException {
        String text = '\uFEFF' + """
                // Ours
                {"Place": ["echo", "db{id}:11000"],
                 "start": [["true"], ["true", 1]], "stop": ["true"],}

                """.replace("\n", "\r\n");
        Path file = Files.write(scratch.resolve("provisioner.json"), text.getBytes(charset));

        assertThat(ProvisionerFile.read(file, Duration.ofMinutes(1)).place(4, List.of()))
                .isEqualTo(InetSocketAddress.createUnresolved("db4", 11_000));
    }
}
