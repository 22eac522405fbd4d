package io.quorate.acceptance.processes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.cli.TestCluster;
import io.quorate.fleet.local.ProcessStopper;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the log of a stopped replica advises, and that following it works. */
class StopAdviceIT {
    private static final Pattern SKIP = Pattern.compile("`quorate (skip[^`]*)`");

    @TempDir
    Path scratch;

    /** Fails as its request says, once the file that the request names exists. */
    public static final class Brittle implements Service {
        @Override
        public byte[] execute(Command command) {
            return run(command.payload());
        }

        @Override
        public byte[] query(Query query) {
            return run(query.payload());
        }

        private static byte[] run(byte[] payload) {
            Path trigger = Path.of(new String(payload, UTF_8));
            if (Files.exists(trigger)) {
                throw trigger.endsWith("memory") ? new OutOfMemoryError("as asked") : new StackOverflowError();
            }
            return new byte[0];
        }

        @Override
        public void snapshot(OutputStream out) {}

        @Override
        public void restore(InputStream in) {}
    }

    @Test
    void aQueryThatRunsOutOfMemoryIsSkippedAsTheLogSays() throws Exception {
        try (TestCluster cluster = up();
                Client client = connect(cluster)) {
            ProcessHandle replica = cluster.processes().get(0);
            CompletableFuture<byte[]> query = client.withTimeout(Duration.ofMinutes(2))
                    .submitQuery(bytes(Files.createFile(scratch.resolve("memory"))));
            replica.onExit().join();
            // The client orders the query that got no answer. It stops the replica again, and then at each start.
            cluster.run("up");
            cluster.processes().forEach(process -> process.onExit().join());
            // Without the record, as after a crash, the replica cannot tell that it has never answered.
            Files.delete(cluster.directory.directories().of(0).directory().resolve("stopped-at"));
            Matcher advice =
                    SKIP.matcher(cluster.run("up").fails(2, "position 1").err());

            assertThat(advice.find()).isTrue();
            cluster.run(advice.group(1).split(" ", -1)).succeeds();
            cluster.run("up").succeeds();
            assertThatThrownBy(query::join).hasMessageContaining("position 1 skipped");
        }
    }

    @Test
    void anAcknowledgedCommandIsNotToBeSkipped() throws Exception {
        try (TestCluster cluster = up()) {
            Path trigger = scratch.resolve("stack");
            try (Client client = connect(cluster)) {
                client.invoke(bytes(trigger));
            }
            ProcessStopper.kill(cluster.processes());
            Files.createFile(trigger);
            cluster.run("up").fails(2, "position 1");
            assertThat(log(cluster)).doesNotContain("quorate skip").contains("may have run the request");
        }
    }

    @Test
    void aCommandThatRunsOutOfMemoryCallsForALargerHeap() throws Exception {
        try (TestCluster cluster = up();
                Client client = connect(cluster)) {
            ProcessHandle replica = cluster.processes().get(0);
            var unused = client.submit(bytes(Files.createFile(scratch.resolve("memory"))));
            replica.onExit().join();
            assertThat(log(cluster)).contains("-Xmx").doesNotContain("quorate skip");
        }
    }

    private TestCluster up() {
        TestCluster cluster = new TestCluster(scratch.resolve("cluster"));
        cluster.up("--replicas", "1", "--service", Brittle.class.getName()).succeeds();
        return cluster;
    }

    private static Client connect(TestCluster cluster) {
        return Client.connect(cluster.directory.client());
    }

    private static String log(TestCluster cluster) throws IOException {
        return Files.readString(cluster.directory.directories().of(0).log());
    }

    private static byte[] bytes(Path file) {
        return file.toString().getBytes(UTF_8);
    }
}
