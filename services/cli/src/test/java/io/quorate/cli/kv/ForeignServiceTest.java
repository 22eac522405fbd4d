package io.quorate.cli.kv;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.cli.TestCluster;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("acceptance")
public class ForeignServiceTest {
    /** Answers as the tutorial's bank does about an account that it does not know. */
    public static final class Zeros implements Service {
        @Override
        public byte[] execute(Command command) {
            return new byte[8];
        }

        @Override
        public byte[] query(Query query) {
            return new byte[8];
        }

        @Override
        public void snapshot(OutputStream out) {}

        @Override
        public void restore(InputStream in) {}
    }

    @Test
    void anotherServicesReplyIsNotTakenForTheStores(@TempDir Path scratch) throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            cluster.up("--service", Zeros.class.getName(), "--replicas", "1", "--fault-model", "crash")
                    .succeeds();
            for (String line : new String[] {"kv get a", "kv delete a", "kv scan a", "kv history a", "kv put a b"}) {
                cluster.run(line.split(" ", -1)).fails(2, "runs another service");
            }
        }
    }
}
