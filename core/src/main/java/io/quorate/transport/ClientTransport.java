package io.quorate.transport;

import io.quorate.flow.FlowLimits;
import io.quorate.flow.Traffic;
import io.quorate.identity.ClientAuthority;
import io.quorate.identity.Identity;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Keeps a client connected to each replica, and dials again whenever a connection is lost. Every method but
 * {@link #close} must be called on its {@link #loop}.
 */
public final class ClientTransport implements AutoCloseable {
    /** Receives messages and changes of the connections, on the {@link #loop}. */
    public interface Listener extends Link.Listener {
        @Override
        void onMessage(int replica, Message message);

        @Override
        void onLink(int replica, boolean up);

        /** An attempt to connect has failed. Another follows. */
        void onSetback(int replica, Setback setback);

        /** Receives an answer to {@link #introduce}, from whichever replica is now at that address. */
        default void onIntroduction(Message message, Consumer<Message> reply) {}
    }

    private final Station station;
    private final FrameWriter writer;
    private final Terms terms;
    private final Listener listener;
    private final Introductions introductions;
    private Map<Integer, Link> links = Map.of();

    public ClientTransport(Platform platform, Identity identity, int maxRequestBytes, Listener listener) {
        this.listener = listener;
        Trust trust = new Trust(() -> new ClientAuthority(identity.genesis()));
        FlowLimits limits = FlowLimits.ofClient(maxRequestBytes);
        station = new Station(platform, identity, trust, limits, "quorate-client", true);
        writer = new FrameWriter(station.home());
        terms = Terms.of(platform, Traffic.REPLIES, limits.frameBytes());
        introductions = new Introductions(station, listener::onIntroduction);
    }

    public Loop loop() {
        return station.home();
    }

    /** Connects to these replicas from now on, and drops the connections to any others. */
    public void link(List<Member> replicas) {
        station.trust().pin(replicas);
        links = Link.renewed(links, replicas, member -> {
            Link link = new Link(member, station.flow().newPeer(), true, listener);
            link.dial(station, Hello.Purpose.CLIENT, terms, setback -> listener.onSetback(member.id(), setback));
            return link;
        });
    }

    /** Dials the unconnected replicas now, without waiting for the pause between attempts. */
    public void hurry() {
        links.values().forEach(Link::hurry);
    }

    /**
     * Sends a message over an introduction connection to the address of each unconnected replica, because a replica
     * with other keys may have taken its place.
     */
    public void introduce(Message message) {
        links.values().stream()
                .filter(link -> link.current() == null)
                .forEach(link -> introductions.dial(link.member(), message));
    }

    /** Sends a message, or drops it if the replica is not connected or its queue is full. */
    public void send(int replica, Message message) {
        Link link = links.get(replica);
        if (link != null) {
            writer.send(link.current(), message);
        }
    }

    /**
     * Waits briefly for queued messages to be written, and then frees the sockets and threads. It must not be called on
     * the loop.
     */
    @Override
    public void close() {
        station.beginClosing();
        CompletableFuture<Boolean> written = new CompletableFuture<>();
        // TLS gives up after its closing time, so this wait is short.
        if (station.home().offer(() -> closeLinks(written))) {
            written.join();
        }
        station.close();
    }

    private void closeLinks(CompletableFuture<Boolean> written) {
        AtomicInteger open = new AtomicInteger(1);
        Runnable onClosed = () -> {
            if (open.decrementAndGet() == 0) {
                written.complete(true);
            }
        };
        for (Link link : links.values()) {
            Connection connection = link.current();
            if (connection != null) {
                open.incrementAndGet();
                connection.close().addListener(closed -> onClosed.run());
            }
        }
        onClosed.run();
    }
}
