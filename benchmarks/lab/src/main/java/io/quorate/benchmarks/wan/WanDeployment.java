package io.quorate.benchmarks.wan;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.ClusterStatus;
import io.quorate.Placement;
import io.quorate.ReplicaStatus;
import io.quorate.UnavailableException;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.runtime.ClientBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A wide-area cluster emulated on one machine. Replica processes stand at the first sites of a {@link RoundTripMatrix}, there is
 * a client at every site, and each connection passes a {@link DelayingProxy} with the delay between its two sites.
 *
 * <p>TLS hides who is calling, so a proxy identifies the caller's site by the address that it dialled. At each site,
 * the replicas' host name resolves to a loopback address of that site's own.
 */
final class WanDeployment implements AutoCloseable {
    private static final String HOST = "localhost";
    private static final Duration WARM_UP = Duration.ofSeconds(4);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** The index of the loopback address on which the replicas really listen. It comes after the sites' addresses. */
    private static final int TARGETS = RoundTripMatrix.SITES;

    private record Route(int site, int replica) {}

    final RoundTripMatrix matrix;
    private final Map<Route, DelayingProxy> links = new HashMap<>();
    private final List<Client> clients = new ArrayList<>();
    private final ProcessCluster processes;
    private final Cluster cluster;

    WanDeployment(RoundTripMatrix matrix, int replicas, boolean tentative, LinkJitter jitter, Path logs)
            throws IOException, InterruptedException {
        this.matrix = matrix;
        int basePort = ProcessCluster.freeBasePort();
        Cluster.Builder description = Cluster.builder().set("service", "echo");
        IntStream.range(0, replicas).forEach(id -> description.replica(id, HOST, ProcessCluster.port(basePort, id)));
        processes = new ProcessCluster(Path.of(System.getProperty("java.io.tmpdir")), logs);
        try {
            cluster = processes.create(tentative ? description.set("replies.tentative", "true") : description);
            for (int id = 0; id < replicas; id++) {
                int port = ProcessCluster.port(basePort, id);
                link(id, port, jitter);
                start(id, port);
            }
            for (int site = 0; site < RoundTripMatrix.SITES; site++) {
                clients.add(at(site).credentials(cluster.client("site-" + site)).connect());
            }
            awaitAll();
            TimedCalls.together(this, TimedCalls.allSites(), WARM_UP);
        } catch (IOException | InterruptedException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private void link(int replica, int port, LinkJitter jitter) throws IOException {
        for (int site = 0; site < RoundTripMatrix.SITES; site++) {
            Random random = new Random(site * RoundTripMatrix.SITES + replica);
            double forth = matrix.roundTripMillis(site, replica);
            double back = matrix.roundTripMillis(replica, site);
            links.put(
                    new Route(site, replica),
                    new DelayingProxy(
                            new InetSocketAddress(address(site), port),
                            new InetSocketAddress(address(TARGETS), port + 1),
                            () -> jitter.delayNanos(forth, random),
                            () -> jitter.delayNanos(back, random)));
        }
    }

    private void start(int id, int port) throws IOException {
        processes.set(id, "listen", address(TARGETS) + ":" + (port + 1));
        Path hosts = Files.writeString(processes.root().resolve("hosts-" + id), address(id) + " " + HOST + "\n");
        // The load is light, and an optimising compiler in every process would only disturb the others.
        List<String> options =
                List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m", "-Djdk.net.hosts.file=" + hosts);
        processes.startWithoutLauncher(id, options);
    }

    private static String address(int site) {
        return "127.0.0." + (10 + site);
    }

    private static Client.Builder at(int site) {
        return new ClientBuilder()
                .resolvingWith(host -> InetAddress.getAllByName(address(site)))
                .timeout(PATIENCE);
    }

    Client client(int site) {
        return clients.get(site);
    }

    /** Waits until every client sees that all replicas vote and answer each other's pings. */
    void awaitAll() throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (Client client : clients) {
            while (!isWhole(client)) {
                if (System.nanoTime() - deadline > 0) {
                    throw new IllegalStateException("The replicas have not all linked up; see their logs.");
                }
                Thread.sleep(100);
            }
        }
    }

    private static boolean isWhole(Client client) {
        try {
            ClusterStatus status = client.status();
            return status.replicas().stream()
                    .allMatch(from -> from.state() == ReplicaStatus.State.VOTING
                            && status.replicas().stream()
                                    .allMatch(to ->
                                            status.roundTrip(from.id(), to.id()).isPresent()));
        } catch (UnavailableException starting) {
            return false;
        }
    }

    /** Applies the leader and weights that are predicted to be fastest, as {@code quorate member place} does. */
    Placement place() {
        try (Administrator administrator =
                at(0).credentials(cluster.administrator()).administer()) {
            Placement best = administrator.bestPlacement();
            administrator.place(best.leader(), Set.copyOf(best.heavy()));
            return best;
        }
    }

    /** Cuts a site off from the others without closing any connection, or lets it connect again. */
    void setSilent(int site, boolean silent) {
        links.forEach((route, link) -> {
            if ((route.site == site) != (route.replica == site)) {
                link.setSilent(silent);
            }
        });
    }

    /** How often a replica has asked for another leader, whether or not it got one. */
    long complaints() throws IOException {
        long complaints = 0;
        for (int id : cluster.replicaIds()) {
            complaints += processes
                    .log(id)
                    .text()
                    .lines()
                    .filter(line -> line.contains("asks to replace leader"))
                    .count();
        }
        return complaints;
    }

    @Override
    public void close() throws IOException {
        clients.forEach(Client::close);
        processes.close();
        for (DelayingProxy link : links.values()) {
            link.close();
        }
    }
}
