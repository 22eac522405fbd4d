package io.quorate.benchmarks.jraft;

import com.alipay.remoting.InvokeCallback;
import com.alipay.remoting.ProtocolCode;
import com.alipay.remoting.ProtocolManager;
import com.alipay.remoting.config.BoltClientOption;
import com.alipay.remoting.exception.RemotingException;
import com.alipay.remoting.rpc.RpcClient;
import com.alipay.remoting.rpc.RpcClientRemoting;
import com.alipay.remoting.rpc.protocol.RpcProtocol;
import com.google.common.util.concurrent.MoreExecutors;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.benchmarks.speed.BenchmarkedSystem;
import io.quorate.benchmarks.speed.ExternalSystem;
import io.quorate.benchmarks.speed.LoadSession;
import io.quorate.benchmarks.speed.LoadSpec;
import io.quorate.benchmarks.speed.SpeedSample;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;

/**
 * The JRaft side of {@code scripts/compare}. It starts three {@link RaftNode} processes, acts as their client, and
 * takes its loads through the protocol of {@link ExternalSystem}. Its arguments are a scratch directory and a directory for logs.
 */
public final class RaftGroup implements BenchmarkedSystem {
    private static final int NODES = 3;
    private static final int PATIENCE_MILLIS = 120_000;
    private static final int CALL_MILLIS = 10_000;
    private static final int POLL_MILLIS = 200;

    /**
     * The nodes' JVM options. They are added to this JVM's own, which are the same as those of Quorate's load
     * generator.
     */
    private static final List<String> JVM = List.of(
            "-Xmx4g",
            "-Xmn512m",
            "-XX:+IgnoreUnrecognizedVMOptions",
            "-XX:+UseTransparentHugePages",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "-Dio.netty.tryReflectionSetAccessible=true");

    private final ProcessCluster processes;
    private final List<String> addresses;

    private RaftGroup(Path scratch, Path logs) throws IOException {
        int base = ProcessCluster.freeBasePort();
        addresses = IntStream.range(0, NODES)
                .mapToObj(id -> "127.0.0.1:" + ProcessCluster.port(base, id))
                .toList();
        processes = new ProcessCluster(scratch, Files.createDirectories(logs));
        List<String> options =
                new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        options.addAll(JVM);
        for (int id = 0; id < NODES; id++) {
            processes.java(
                    options,
                    RaftNode.class.getName(),
                    logs.resolve("node-" + id + ".log"),
                    processes.root().resolve("node-" + id).toString(),
                    addresses.get(id),
                    String.join(",", addresses));
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        RaftPayload.configureBolt();
        // Handle replies on the I/O thread. Bolt's own pool would add a hand-off to each reply, and drops replies when
        // its queue is full.
        var unused = new RpcClientRemoting(null, null, null); // Its class registers the protocol.
        ProtocolManager.getProtocol(ProtocolCode.fromBytes(RpcProtocol.PROTOCOL_CODE))
                .getCommandHandler()
                .registerDefaultExecutor(MoreExecutors.newDirectExecutorService());
        try (RaftGroup group = new RaftGroup(Path.of(arguments[0]), Path.of(arguments[1]))) {
            group.leader();
            ExternalSystem.serve(group);
        }
        System.exit(0);
    }

    @Override
    public SpeedSample run(LoadSpec load) throws IOException, InterruptedException {
        String leader = leader();
        RaftPayload request = new RaftPayload(new byte[load.requestBytes()]);
        return LoadSession.measure(load, () -> connect(leader, request));
    }

    @Override
    public void close() {
        processes.close();
    }

    private String leader() throws IOException, InterruptedException {
        long deadlineMillis = ExperimentClock.millis() + PATIENCE_MILLIS;
        for (int i = 0; ExperimentClock.millis() < deadlineMillis; i++) {
            LoadSession probe = connect(addresses.get(i % NODES), new RaftPayload(new byte[0]));
            boolean leads = probe.sender()
                    .send()
                    .handle((reply, failure) -> failure == null)
                    .join();
            probe.closer().run();
            if (leads) {
                return addresses.get(i % NODES);
            }
            Thread.sleep(POLL_MILLIS);
        }
        throw new IOException("JRaft has elected no leader.");
    }

    private static LoadSession connect(String address, RaftPayload request) {
        RpcClient client = new RpcClient();
        client.option(BoltClientOption.NETTY_FLUSH_CONSOLIDATION, true);
        client.startup();
        return new LoadSession(
                () -> {
                    Call call = new Call();
                    try {
                        client.invokeWithCallback(address, request, call, CALL_MILLIS);
                    } catch (RemotingException | InterruptedException e) {
                        call.onException(e);
                    }
                    return call;
                },
                client::shutdown);
    }

    private static final class Call extends CompletableFuture<byte[]> implements InvokeCallback {
        @Override
        public void onResponse(Object response) {
            if (response instanceof RaftPayload reply) {
                complete(reply.bytes());
            } else {
                onException(new IOException(String.valueOf(response)));
            }
        }

        @Override
        public void onException(Throwable failure) {
            completeExceptionally(failure);
        }

        /** Runs the callback directly on the thread that read the reply. */
        @Override
        public Executor getExecutor() {
            return Runnable::run;
        }
    }
}
