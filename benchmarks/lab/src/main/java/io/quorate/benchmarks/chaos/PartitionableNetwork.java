package io.quorate.benchmarks.chaos;

import io.quorate.benchmarks.harness.ProcessCluster;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Puts a {@link GatedProxy} between each party and each replica, so that any direction of any link can be cut.
 *
 * <p>TLS hides who is calling, so a proxy identifies the caller by the address that it dialled. The replicas are
 * advertised as {@code localhost}, and each replica has a hosts file that maps this name to a loopback address of its
 * own.
 */
final class PartitionableNetwork implements AutoCloseable {
    static final String ADVERTISED_HOST = "localhost";

    /** The party number that all clients share. It comes after the replicas' ids. */
    static final int CLIENTS = ProcessCluster.IDS.size();

    /** A direction between two parties. */
    record Link(int from, int to) {
        static final List<Link> ALL = IntStream.rangeClosed(0, CLIENTS)
                .boxed()
                .flatMap(from -> IntStream.rangeClosed(0, CLIENTS)
                        .filter(to -> to != from)
                        .mapToObj(to -> new Link(from, to)))
                .toList();

        Link reversed() {
            return new Link(to, from);
        }

        boolean joinsReplicas() {
            return from != CLIENTS && to != CLIENTS;
        }

        @Override
        public String toString() {
            return (from == CLIENTS ? "c" : from) + ">" + (to == CLIENTS ? "c" : to);
        }
    }

    private final int basePort;
    private final Map<Link, LinkGate> gates = new HashMap<>();
    private final Map<Link, GatedProxy> proxies = new HashMap<>();

    PartitionableNetwork(int basePort) throws IOException {
        this.basePort = basePort;
        try {
            for (Link link : Link.ALL) {
                if (link.to != CLIENTS) {
                    InetSocketAddress dialled =
                            new InetSocketAddress(host(link.from), ProcessCluster.port(basePort, link.to));
                    InetSocketAddress bound = new InetSocketAddress(host(CLIENTS), boundPort(link.to));
                    proxies.put(link, new GatedProxy(dialled, bound, gate(link), gate(link.reversed())));
                }
            }
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** The replica's {@code listen} setting. */
    String listen(int replica) {
        return host(CLIENTS) + ":" + boundPort(replica);
    }

    static String hostsFile(int replica) {
        return host(replica) + " " + ADVERTISED_HOST + "\n";
    }

    /** Cuts these links and heals the others. */
    void cut(Predicate<Link> which) {
        Link.ALL.forEach(link -> gate(link).setShut(which.test(link)));
    }

    void sever() {
        proxies.values().forEach(GatedProxy::sever);
    }

    /**
     * Whether every pair of parties has used a proxy. If not, some have found a way around the proxies, and partitions
     * would test nothing.
     */
    boolean carriesEveryPair() {
        return Link.ALL.stream()
                .allMatch(link -> Stream.of(link, link.reversed())
                        .map(proxies::get)
                        .anyMatch(proxy -> proxy != null && proxy.wasUsed()));
    }

    @Override
    public void close() throws IOException {
        cut(link -> false);
        for (GatedProxy proxy : proxies.values()) {
            proxy.close();
        }
    }

    private LinkGate gate(Link link) {
        return gates.computeIfAbsent(link, unused -> new LinkGate());
    }

    private int boundPort(int replica) {
        return ProcessCluster.port(basePort, replica) + 1;
    }

    private static String host(int party) {
        return "127.0.0." + (party == CLIENTS ? 1 : 10 + party);
    }
}
