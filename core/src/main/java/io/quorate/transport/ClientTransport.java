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

/** A client's connection to each replica. Confined to its {@link #loop}, but for {@link #close}. */
public final class ClientTransport implements AutoCloseable {
    /** Hears what arrives, on the {@link #loop}. */
    public interface Listener extends Link.Listener {
        @Override
        void onMessage(int replica, Message message);

        @Override
        void onLink(int replica, boolean up);

        /** An attempt to connect has failed. Another follows. */
        void onSetback(int replica, Setback setback);

        /** From whichever replica answers at an address that was sent an introduction. */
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

    /** From now on, links are kept with these replicas and no others. */
    public void link(List<Member> replicas) {
        station.trust().pin(replicas);
        links = Link.renewed(links, replicas, member -> {
            Link link = new Link(member, station.flow().newPeer(), true, listener);
            link.dial(station, Hello.Purpose.CLIENT, terms, setback -> listener.onSetback(member.id(), setback));
            return link;
        });
    }

    /** Tries the replicas that are not linked again at once. */
    public void hurry() {
        links.values().forEach(Link::hurry);
    }

    /** Sends this to the address of each replica that is not linked, where its successor may be. */
    public void introduce(Message message) {
        links.values().stream()
                .filter(link -> link.current() == null)
                .forEach(link -> introductions.dial(link.member(), message));
    }

    /** Drops the message if the link is down or far behind. */
    public void send(int replica, Message message) {
        Link link = links.get(replica);
        if (link != null) {
            writer.send(link.current(), message);
        }
    }

    /** Gives what was sent a moment to leave, then frees the sockets and threads. Not to be called on the loop. */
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
