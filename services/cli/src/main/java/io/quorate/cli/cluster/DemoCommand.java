package io.quorate.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.Audit;
import io.quorate.Client;
import io.quorate.cli.invocation.ClusterDirectory;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.ProcessStopper;
import io.quorate.kv.KeyValueClient;
import io.quorate.scratch.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

/**
 * {@code quorate demo}: starts a temporary cluster, kills its leader and then every replica, and checks that a counter
 * has neither lost nor repeated an increment. It removes the cluster however it ends.
 */
@Command(
        name = "demo",
        description = "Show a temporary cluster surviving the loss of its leader, then of every replica.",
        footer = "%nExample:%n  quorate demo")
public final class DemoCommand implements CommandAction {
    private static final int REPLICAS = 4;
    private static final int WRITES = 100;
    private static final byte[] COUNTER = "counter".getBytes(UTF_8);

    private final List<LocalReplicaStarter> starters = new ArrayList<>();
    private boolean cleanedUp;
    private long acknowledged;

    @Override
    public void run(Invocation invocation) throws IOException, InterruptedException {
        ClusterDirectory cluster = new ClusterDirectory(Files.createTempDirectory("quorate-demo"));
        Runnable cleanUp = () -> cleanUp(invocation, cluster);
        // The replicas are detached from the terminal, so Ctrl-C would leave them running.
        Runtime.getRuntime().addShutdownHook(new Thread(cleanUp));
        try {
            NewClusterOptions description = new NewClusterOptions();
            description.basePort = FreePorts.run(REPLICAS * NewClusterOptions.PORTS_PER_REPLICA);
            description.create(cluster.path());
            say(invocation, "Starting four replicas, each a process with its own keys and its own log on disk.");
            start(invocation, cluster);
            try (Client client = invocation.connect(cluster.client())) {
                show(invocation, cluster, client);
            }
        } finally {
            cleanUp.run();
        }
        invocation.result(
                JsonObject.ok().with("acknowledged", acknowledged).with("agree", true),
                "Nothing was lost, and nothing ran twice. The cluster has been stopped and removed.");
    }

    private void show(Invocation invocation, ClusterDirectory cluster, Client client)
            throws IOException, InterruptedException {
        KeyValueClient store = new KeyValueClient(client);
        increment(store, WRITES);
        say(invocation, "Added 1 to a counter " + acknowledged + " times.");

        int leader = client.status().leader();
        kill(cluster.replicas(List.of(leader)));
        long killedNanos = System.nanoTime();
        increment(store, 1);
        say(
                invocation,
                "Killed the leader, replica " + leader + ", with SIGKILL. The next write took "
                        + Duration.ofNanos(System.nanoTime() - killedNanos).toMillis() + " ms.");
        increment(store, WRITES - 1);
        say(invocation, "Replica " + client.status().leader() + " leads now. The counter is at " + acknowledged + ".");

        kill(cluster.replicas(List.of()));
        say(invocation, "Killed the other three as well. Starting all four from their disks.");
        start(invocation, cluster);
        String stored = new String(store.get(COUNTER).orElse(new byte[0]), UTF_8);
        require(stored.equals(Long.toString(acknowledged)), "The counter is " + stored + ", not " + acknowledged + ".");
        Audit audit = client.audit();
        require(audit.agree(), "The replicas' states differ.");
        say(
                invocation,
                "The counter is still at " + stored + ", and " + audit.digests().size()
                        + " replicas show the same digest of their state.");
    }

    private void increment(KeyValueClient store, int times) {
        for (int i = 0; i < times; i++) {
            long sum = store.add(COUNTER, 1);
            acknowledged++;
            require(sum == acknowledged, "Increment " + acknowledged + " gave " + sum + ".");
        }
    }

    private void start(Invocation invocation, ClusterDirectory cluster) throws IOException, InterruptedException {
        LocalReplicaStarter starter = new LocalReplicaStarter(invocation, cluster, cluster.replicas(List.of()));
        synchronized (this) {
            require(!cleanedUp, "The demo was interrupted.");
            starters.add(starter);
        }
        require(starter.run(), "The replicas started, but cannot be reached.");
    }

    private static void kill(List<LocalReplica> replicas) throws IOException, InterruptedException {
        List<ProcessHandle> processes = new ArrayList<>();
        for (LocalReplica replica : replicas) {
            replica.process().ifPresent(processes::add);
        }
        ProcessStopper.kill(processes);
    }

    private synchronized void cleanUp(Invocation invocation, ClusterDirectory cluster) {
        if (cleanedUp) {
            return;
        }
        cleanedUp = true;
        try {
            for (LocalReplicaStarter starter : starters) {
                starter.abandon();
            }
            cluster.clear();
            Files.delete(cluster.path());
        } catch (IOException | InterruptedException e) {
            invocation.note(cluster.path() + " could not be removed: " + e);
        }
    }

    private static void say(Invocation invocation, String text) throws IOException {
        if (invocation.options().json) {
            invocation.note(text);
        } else {
            invocation.out().line(text);
            invocation.out().flush();
        }
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new CommandFailure(CommandFailure.Kind.FAILED, otherwise);
        }
    }
}
