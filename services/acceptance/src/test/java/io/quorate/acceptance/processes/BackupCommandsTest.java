package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.Client;
import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.cli.Run;
import io.quorate.cli.TestCluster;
import io.quorate.fleet.local.ProcessStopper;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupCommandsTest {
    @TempDir
    Path scratch;

    @Test
    void aClusterComesBackFromItsBackupAndFromAKilledReplica() throws IOException, InterruptedException {
        String file = scratch.resolve("backup").toString();
        String replica = scratch.resolve("old/replica-0").toString();
        try (TestCluster old = new TestCluster(scratch.resolve("old"))) {
            old.up("--replicas", "1").succeeds();
            old.run("kv", "put", "early", "secret").succeeds();
            Run backup = old.run("backup", file, "--json").succeeds();
            assertThat(backup.err()).contains("Fetching from replica 0");
            assertThat(Run.of("verify", file).succeeds().out())
                    .contains(backup.json().get("digest").asText());
            old.run("backup", file).fails(2, "exists");
            old.run("kv", "put", "late", "secret").succeeds();
            Run.of("verify", replica).fails(2, "locked");
            ProcessStopper.kill(old.processes());

            assertThat(Run.of("verify", replica, "--list").succeeds().out())
                    .contains("requests 1")
                    .doesNotContain("secret");
            // The last put has had its reply, though its decision may not have been written yet.
            assertThat(Run.of("verify", replica, "--list", "--json")
                            .succeeds()
                            .json()
                            .findValues("requests"))
                    .filteredOn(requests -> requests.asInt() > 0)
                    .hasSize(3);
            old.run("skip", "4").fails(2, "may have run");
            old.run("restore", file).fails(2, "not empty");
        }
        try (TestCluster restored = new TestCluster(scratch.resolve("restored"))) {
            restore(restored, file).succeeds();
            restored.run("up").succeeds();
            assertThat(restored.run("kv", "scan").succeeds().out()).isEqualTo("early\tsecret\n");
        }
        try (TestCluster salvaged = new TestCluster(scratch.resolve("salvaged"))) {
            JsonNode result = restore(salvaged, replica).succeeds().json();
            assertThat(result.get("complete").asBoolean()).isTrue();
            salvaged.run("up").succeeds();
            assertThat(salvaged.run("kv", "scan").succeeds().out()).isEqualTo("early\tsecret\nlate\tsecret\n");
        }

        try (TestCluster refused = new TestCluster(scratch.resolve("refused"))) {
            refused.run("restore", file, "--service", "echo").fails(2, "of the service kv");
            refused.run("restore", file, "--service", "echo", "--renamed").fails(2, "not an echo snapshot");
            refused.run("restore", file, "--set", "log.mode=memory").fails(2, "log.mode=memory");
            Files.writeString(Path.of(replica, "quorate.properties"), "format=1\n");
            restore(refused, replica).fails(2, "name no service", "--service");
            byte[] bytes = Files.readAllBytes(Path.of(file));
            bytes[bytes.length - 1] ^= 1;
            Files.write(Path.of(file), bytes);
            refused.run("restore", file).fails(2, "damaged");
            assertThat(refused.directory.path()).doesNotExist();
        }
        assertThat(Run.of("verify", file, "--json").fails(1, "damaged").json().get("damage"))
                .hasSize(1);
        Run.of("verify", scratch.toString()).fails(2, "credentials.pem");
        assertThat(scratch).isDirectoryNotContaining("glob:**/quorate-*");
    }

    @Test
    void aPoisonedClusterStartsOnceTheRequestIsSkipped() throws IOException, InterruptedException {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            cluster.up("--replicas", "1", "--service", Fragile.class.getName()).succeeds();
            ProcessHandle replica = cluster.processes().get(0);
            try (Client client = Client.connect(cluster.directory.client())) {
                var unused = client.submit(new byte[0]);
                replica.onExit().join();
            }

            cluster.run("up").fails(2, "position 1");
            assertThat(cluster.run("skip", "1", "--json").succeeds().json().get("files"))
                    .hasSize(1);
            cluster.run("up").succeeds();
            cluster.run("audit").succeeds();
        }
    }

    /** Stops its replica on any command. */
    public static final class Fragile implements Service {
        @Override
        public byte[] execute(Command command) {
            throw new StackOverflowError();
        }

        @Override
        public byte[] query(Query query) {
            return new byte[0];
        }

        @Override
        public void snapshot(OutputStream out) {}

        @Override
        public void restore(InputStream in) {}
    }

    private static Run restore(TestCluster cluster, String source) {
        return cluster.run(
                "restore", source, "--replicas", "1", "--base-port", Integer.toString(cluster.basePort), "--json");
    }
}
