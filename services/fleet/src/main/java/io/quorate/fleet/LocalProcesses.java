package io.quorate.fleet;

import io.quorate.ReplicaStatus;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.ProcessStopper;
import io.quorate.fleet.local.ReplicaDirectories;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/**
 * A provisioner that runs each replica as a process on this host. The fleet's journal records this class's name, so
 * renaming it would strand a step that an earlier release had begun.
 */
record LocalProcesses(List<String> quorate) implements Provisioner {
    private static final int MOST_PORT = 65_535;
    private static final long POLL_MILLIS = 25;
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    /**
     * Chooses the usual port for this id if it is free, and otherwise a free one near the other replicas' ports. Ids
     * only grow, so the usual port eventually passes 65535, and ports below the others' are then tried.
     */
    @Override
    public InetSocketAddress place(int id, List<ReplicaStatus> present) throws IOException {
        ReplicaStatus model = present.get(present.size() - 1);
        InetAddress host = InetAddress.getByName(model.host());
        if (!host.isLoopbackAddress() && NetworkInterface.getByInetAddress(host) == null) {
            throw new IOException("Replica " + model.id() + " is on " + model.host()
                    + ", which is not this host, so local processes cannot join it. Give the fleet commands to run.");
        }
        int lowest = present.stream().mapToInt(ReplicaStatus::port).min().orElseThrow();
        LongStream below =
                LongStream.rangeClosed(1, 100).map(step -> lowest - step * ReplicaDirectories.PORTS_PER_REPLICA);
        long port = LongStream.concat(
                        LongStream.range(0, 100)
                                .map(step -> ReplicaDirectories.usualPort(id, model)
                                        + step * ReplicaDirectories.PORTS_PER_REPLICA),
                        below)
                .filter(each -> each > 1024 && each < MOST_PORT)
                .filter(each -> present.stream().noneMatch(row -> Math.abs(row.port() - each) <= 1))
                .filter(each -> isFree(host, (int) each) && isFree(host, (int) each + 1))
                .findFirst()
                .orElseThrow(() -> new IOException("No port near those of the replicas is free."));
        return InetSocketAddress.createUnresolved(model.host(), (int) port);
    }

    private static boolean isFree(InetAddress host, int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, host)) {
            return probe.isBound();
        } catch (IOException e) {
            return false;
        }
    }

    /** Starts the process and waits until it listens, so that the reason for a failed start can be reported. */
    @Override
    public void start(Site site) throws IOException, InterruptedException {
        LocalReplica replica = new LocalReplica(site.id(), site.directory());
        if (replica.isRunning()) {
            return;
        }
        LocalReplica.Launch launch = replica.launch(quorate);
        long startNanos = System.nanoTime();
        while (!replica.isRunning()) {
            if (launch.process().waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS) && !replica.isRunning()) {
                throw new IOException("Replica " + site.id() + " could not start. " + launch.cause());
            }
            if (System.nanoTime() - startNanos > PATIENCE.toNanos()) {
                ProcessStopper.kill(List.of(launch.process().toHandle()));
                throw new IOException("Replica " + site.id() + " never began to listen.");
            }
        }
    }

    @Override
    public void stop(Site site) throws IOException, InterruptedException {
        new LocalReplica(site.id(), site.directory()).stop();
    }
}
