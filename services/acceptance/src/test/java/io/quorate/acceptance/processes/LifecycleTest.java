package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.cli.Run;
import io.quorate.cli.TestCluster;
import io.quorate.fleet.local.ProcessStopper;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starting and stopping real processes, on clusters as small as each case allows. */
class LifecycleTest {
    @TempDir
    Path scratch;

    @Test
    void aPortInUseLeavesNoProcessAndNoDirectory() throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"));
                ServerSocket taken = new ServerSocket(cluster.basePort + 10, 1, InetAddress.getLoopbackAddress())) {
            cluster.up("--replicas", "2", "--fault-model", "crash")
                    .fails(2, "Replica 1", Integer.toString(taken.getLocalPort()));
            assertThat(cluster.directory.path()).doesNotExist();
            assertThat(ProcessHandle.current().children()).isEmpty();
        }
    }

    @Test
    void tooFewForAQuorumListenAndCallsSayTheClusterIsUnavailable() throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            cluster.run("init", "--base-port", Integer.toString(cluster.basePort))
                    .succeeds();
            Path replica = cluster.directory.path().resolve("replica-2");
            Files.writeString(
                    replica.resolve("replica.pid"), ProcessHandle.current().pid() + "\n");

            assertThat(cluster.run("up", "2", "--json").succeeds().out())
                    .isEqualTo("{\"ok\":true,\"started\":[2],\"serving\":false}\n");
            ProcessHandle process = cluster.processes(2).get(0);
            assertThat(process.parent()).contains(ProcessHandle.current());
            assertThat(cluster.run("up", "2", "--json").json().get("started")).isEmpty();
            cluster.run("up", "2", "--service", "echo").fails(2, "service=kv");
            assertThat(cluster.run("status", "--json")
                            .succeeds()
                            .json()
                            .get("hasQuorum")
                            .asBoolean(true))
                    .isFalse();
            assertThat(cluster.run("status").succeeds().out()).containsPattern("(?m)^0 +down +- +- +- ");
            cluster.run("kv", "put", "k", "v", "--timeout", "200ms").fails(3, " run");

            cluster.run("down").succeeds();
            assertThat(replica.resolve("replica.pid")).doesNotExist();
            assertThat(cluster.processes()).isEmpty();

            Files.writeString(replica.resolve("quorate.properties"), "\nlog.mod=sync\n", StandardOpenOption.APPEND);
            cluster.run("up", "2").fails(2, "Replica 2", "log.mod");
        }
    }

    @Test
    void benchMeasuresAnEchoCluster() throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            cluster.up("--service", "echo", "--replicas", "1", "--fault-model", "crash")
                    .succeeds();
            for (String kind : List.of("--clients 2 --in-flight 50", "--reads --reply-bytes 100", "--rate 200")) {
                Run bench = cluster.run(("bench --json --warmup 0s --duration 1s " + kind).split(" "));
                assertThat(bench.succeeds().json().get("opsPerSecond").asDouble())
                        .isPositive();
                assertThat(bench.json().get("errors").asLong()).isZero();
            }
            cluster.run("kv", "get", "k").fails(2, "echo");
        }
    }

    @Test
    void replicasThatAnswerWithoutTheirVotesAreNotSaidToServe() throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            cluster.up("--replicas", "2", "--fault-model", "crash").succeeds();
            cluster.run("kv", "put", "k", "v").succeeds();
            ProcessStopper.kill(cluster.processes(1));
            cluster.wipe(1);

            assertThat(cluster.run("up", "--timeout", "2s").succeeds().out()).contains("no quorum");
        }
    }
}
