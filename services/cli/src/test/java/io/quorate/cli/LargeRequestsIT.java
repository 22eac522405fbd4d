package io.quorate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.fleet.local.Exits;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeRequestsIT {
    private static final int REQUESTS = 10;
    private static final int BYTES = 16 << 20;

    /** Adds up the sizes of its commands. */
    public static final class Sizes implements Service {
        private long total;

        @Override
        public byte[] execute(Command command) {
            total += command.payload().length;
            return new byte[0];
        }

        @Override
        public byte[] query(Query query) {
            return ByteBuffer.allocate(Long.BYTES).putLong(total).array();
        }

        @Override
        public void snapshot(OutputStream out) throws IOException {
            new DataOutputStream(out).writeLong(total);
        }

        @Override
        public void restore(InputStream in) throws IOException {
            total = new DataInputStream(in).readLong();
        }
    }

    @Test
    void theLargestRequestsAreLoggedFetchedAndReplayedInTheSmallestHeap(@TempDir Path scratch) throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            cluster.environment.put("QUORATE_JVM_FLAGS", "-Xmx256m\n-XX:TieredStopAtLevel=1");
            // Without checkpoints, every request is fetched from a log and replayed from one.
            cluster.run(
                            "init",
                            "--base-port=" + cluster.basePort,
                            "--service=" + Sizes.class.getName(),
                            "--set=checkpoint.period-bytes=1GiB")
                    .succeeds();
            cluster.runAsProcess("up", "0", "1", "2").succeeds();
            try (Client connection = Client.connect(cluster.directory.client())) {
                Client client = connection.withTimeout(Duration.ofMinutes(2));
                byte[] request = new byte[BYTES];
                Stream.generate(() -> client.submit(request))
                        .limit(REQUESTS)
                        .toList()
                        .forEach(CompletableFuture::join);
                cluster.runAsProcess("up", "3").succeeds();
                Exits.kill(cluster.processes(0));
                client.invoke(new byte[1]); // This takes the vote of replica 3, which must have fetched them all.
                assertThat(cluster.processes()).hasSize(3);

                Exits.kill(cluster.processes());
                cluster.runAsProcess("up").succeeds();
                assertThat(ByteBuffer.wrap(client.query(new byte[0])).getLong()).isEqualTo((long) REQUESTS * BYTES + 1);
                assertThat(cluster.processes()).hasSize(4);
            }
        }
    }
}
