package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.Command;
import io.quorate.Query;
import io.quorate.RefusedException;
import io.quorate.Service;
import io.quorate.ServiceException;
import io.quorate.cli.TestCluster;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.ProcessStopper;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeRequestsIT {
    private static final int REQUESTS = 40;

    /** The largest request with a heap of 256 MiB. */
    private static final int BYTES = 4 << 20;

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

    /** Fills all that it may of the heap when a command is empty, parks one of one byte, and echoes the others. */
    public static final class Hoard implements Service {
        private static final int PIECE_BYTES = 1 << 16;

        private final List<byte[]> pieces = new ArrayList<>();

        @Override
        public byte[] execute(Command command) {
            if (command.payload().length == 1) {
                command.park();
            } else if (command.payload().length == 0) {
                growTo((int) (command.memoryBudget() / PIECE_BYTES));
                for (long timer = 0; ; timer++) {
                    command.setTimer(timer, command.time().plusSeconds(3600));
                }
            }
            return command.payload();
        }

        private void growTo(int count) {
            while (pieces.size() < count) {
                pieces.add(new byte[PIECE_BYTES]);
            }
        }

        @Override
        public byte[] query(Query query) {
            return query.payload();
        }

        @Override
        public void snapshot(OutputStream out) throws IOException {
            new DataOutputStream(out).writeInt(pieces.size());
            for (byte[] piece : pieces) {
                out.write(piece);
            }
        }

        @Override
        public void restore(InputStream in) throws IOException {
            pieces.clear();
            growTo(new DataInputStream(in).readInt());
            for (byte[] piece : pieces) {
                in.readNBytes(piece, 0, PIECE_BYTES);
            }
        }
    }

    @Test
    void aFullReplicaOutlivesTheLargestRequestsAndResultsOfSeveralIdentities(@TempDir Path scratch) throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            // G1 needs an unbroken run of regions for each large array, so it is the first to run out.
            cluster.environment.put("JAVA_OPTS", "");
            cluster.environment.put("REPLICA_JAVA_OPTS", "-Xmx256m -XX:+UseG1GC -XX:TieredStopAtLevel=1");
            cluster.run("init", "--base-port=" + cluster.basePort, "--service=" + Hoard.class.getName())
                    .succeeds();
            cluster.runAsProcess("up").succeeds();
            List<Client> clients = new ArrayList<>();
            ExecutorService callers = Executors.newCachedThreadPool();
            try {
                for (String name : List.of("ada", "bob", "cy", "dee")) {
                    cluster.run("client", "add", name).succeeds();
                    clients.add(
                            Client.connect(cluster.directory.namedClient(name)).withTimeout(Duration.ofMinutes(2)));
                }
                assertThatThrownBy(() -> clients.get(0).invoke(new byte[0])).isInstanceOf(RefusedException.class);
                List<CompletableFuture<byte[]>> parked = IntStream.range(0, 16_000)
                        .mapToObj(i -> clients.get(i % 4).submit(new byte[1]))
                        .toList();

                List<Future<Integer>> largest = new ArrayList<>();
                for (Client client : clients) {
                    largest.add(callers.submit(() -> echoLargest(client::invoke)));
                    largest.add(callers.submit(() -> echoLargest(client::invoke)));
                    largest.add(callers.submit(() -> echoLargest(client::query)));
                }

                for (Future<Integer> bytes : largest) {
                    assertThat(bytes.get()).isEqualTo(BYTES);
                }
                assertThat(parked).noneMatch(call -> call.isDone() && !call.isCompletedExceptionally());
                assertThat(cluster.processes()).hasSize(4);
            } finally {
                callers.shutdownNow();
                clients.forEach(Client::close);
                for (LocalReplica replica : cluster.directory.directories().all()) {
                    assertThat(replica.log()).content().doesNotContain("OutOfMemoryError");
                }
            }
        }
    }

    /** Has a few requests echoed, of the largest size that the cluster takes, and gives that size. */
    private static int echoLargest(UnaryOperator<byte[]> call) {
        int bytes = 16 << 20;
        int dropped = 0;
        for (int echoed = 0; echoed < 4; ) {
            try {
                assertThat(call.apply(new byte[bytes])).hasSize(bytes);
                echoed++;
            } catch (RefusedException e) {
                bytes = e.getMessage().contains("heap") ? bytes / 2 : bytes;
            } catch (ServiceException e) {
                // Two such results are more than an identity's equal part of their pool, so one that must be sent again
                // may be gone.
                assertThat(e).hasMessageContaining("its result was dropped");
                assertThat(++dropped).as("results dropped for one caller").isLessThanOrEqualTo(8);
            }
        }
        return bytes;
    }

    @Test
    void theLargestRequestsAreLoggedFetchedAndReplayedInTheSmallestHeap(@TempDir Path scratch) throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            cluster.environment.put("JAVA_OPTS", "");
            cluster.environment.put("REPLICA_JAVA_OPTS", "-Xmx256m -XX:TieredStopAtLevel=1");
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
                ProcessStopper.kill(cluster.processes(0));
                client.invoke(new byte[1]); // This takes the vote of replica 3, which must have fetched them all.
                assertThat(cluster.processes()).hasSize(3);

                ProcessStopper.kill(cluster.processes());
                cluster.runAsProcess("up").succeeds();
                assertThat(ByteBuffer.wrap(client.query(new byte[0])).getLong()).isEqualTo((long) REQUESTS * BYTES + 1);
                assertThat(cluster.processes()).hasSize(4);
            }
        }
    }
}
