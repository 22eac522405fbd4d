package io.quorate.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.Command;
import io.quorate.LocalFailureException;
import io.quorate.Query;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.Service;
import io.quorate.scratch.FreePorts;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeepRunningTest {
    @TempDir
    Path folder;

    private final AtomicInteger made = new AtomicInteger();

    /** Counts commands. The first that is made fails on its second, in the way that the test gives. */
    private final class Counting implements Service {
        private final boolean first = made.getAndIncrement() == 0;
        private final LocalFailureException failure;
        private int count;

        Counting(LocalFailureException failure) {
            this.failure = failure;
        }

        @Override
        public byte[] execute(Command command) {
            if (first && count == 1) {
                throw failure;
            }
            return new byte[] {(byte) ++count};
        }

        @Override
        public byte[] query(Query query) {
            return new byte[0];
        }

        @Override
        public void snapshot(OutputStream out) throws IOException {
            out.write(count);
        }

        @Override
        public void restore(InputStream in) throws IOException {
            count = in.read();
        }
    }

    @Test
    void aTemporaryFailureRestartsTheReplicaAndTheCommandRunsOnce() {
        try (Replica replica = builder().keepRunning(() -> new Counting(temporary()));
                Client client = connect()) {
            assertThat(client.invoke(new byte[0])).containsExactly(1);
            assertThat(client.invoke(new byte[0])).containsExactly(2);
            assertThat(made).hasValue(2);
            assertThat(replica.stopped()).isNotDone();
        }
    }

    @Test
    void anyOtherStopsItForGood() {
        LocalFailureException failure = new LocalFailureException("broken", new IOException());
        try (Replica replica = builder().keepRunning(() -> new Counting(failure));
                Client client = connect()) {
            client.invoke(new byte[0]);
            var unused = client.submit(new byte[0]);
            assertThatThrownBy(replica.stopped()::join).hasCauseInstanceOf(LocalFailureException.class);
            assertThat(made).hasValue(1);
        }
    }

    @Test
    void oneThatCannotStartYetIsDownAndCanBeClosed() {
        Replica replica = builder().keepRunning(() -> {
            throw temporary();
        });
        assertThat(replica.status().state()).isEqualTo(ReplicaStatus.State.DOWN);
        replica.close();
        assertThat(replica.stopped()).isCompletedWithValue(null);
    }

    private Replica.Builder builder() {
        Cluster.builder().replica(0, "127.0.0.1", FreePorts.next()).build().writeTo(folder.resolve("cluster"));
        return Replica.builder().directory(folder.resolve("cluster/replica-0"));
    }

    private Client connect() {
        return Client.connect(folder.resolve("cluster/client")).withTimeout(Duration.ofSeconds(60));
    }

    private static LocalFailureException temporary() {
        return LocalFailureException.temporary("away", new IOException());
    }
}
