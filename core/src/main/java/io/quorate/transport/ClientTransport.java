package io.quorate.transport;

import io.quorate.identity.Identity;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A client's connection to each replica. Confined to its {@link #loop}, but for {@link #close}. */
public final class ClientTransport implements AutoCloseable {
    /** Hears what arrives, on the {@link #loop}. */
    public interface Listener {
        void onMessage(int replica, Message message);

        void onLink(int replica, boolean up);

        /** An attempt to connect has failed. Another follows. */
        void onSetback(int replica, Setback setback);
    }

    private final Station station;
    private final FrameWriter writer;
    private final Listener listener;
    private final Map<Integer, Link> links = new TreeMap<>();

    public ClientTransport(Platform platform, Identity identity, int maxRequestBytes, Listener listener) {
        View view = identity.genesis().view();
        this.listener = listener;
        station = new Station(platform, identity, new Trust(view, certificate -> null), "quorate-client", true);
        writer = new FrameWriter(station.home());
        Terms terms = Terms.towardsReplicas(platform, maxRequestBytes);
        view.members().forEach(member -> links.put(member.id(), new Link(member, terms)));
    }

    public Loop loop() {
        return station.home();
    }

    /** Starts dialling, or tries the replicas that are not linked again at once. */
    public void dial() {
        links.values().forEach(Link::dial);
    }

    /** Drops the message if the link is down or far behind. */
    public void send(int replica, Message message) {
        Link link = links.get(replica);
        if (link != null) {
            writer.send(link.current, message);
        }
    }

    /** Gives what was sent a moment to leave, then frees the sockets and threads. Not to be called on the loop. */
    @Override
    public void close() {
        station.beginClosing();
        CompletableFuture<Boolean> written = new CompletableFuture<>();
        AtomicInteger open = new AtomicInteger(links.size());
        Runnable onDone = () -> {
            if (open.decrementAndGet() == 0) {
                written.complete(true);
            }
        };
        // TLS gives up after its closing time, so this wait is short.
        if (station.home().offer(() -> links.values().forEach(link -> link.close(onDone)))) {
            written.join();
        }
        station.close();
    }

    private final class Link implements Endpoint {
        private final int replica;
        private final Dialer dialer;
        private boolean started;
        private @Nullable Connection current;

        Link(Member member, Terms terms) {
            replica = member.id();
            dialer = new Dialer(
                    station,
                    member,
                    Hello.Purpose.CLIENT,
                    terms,
                    this,
                    setback -> listener.onSetback(member.id(), setback));
        }

        void dial() {
            if (started) {
                dialer.hurry();
            } else {
                started = true;
                dialer.dial();
            }
        }

        void close(Runnable onDone) {
            if (current == null) {
                onDone.run();
            } else {
                current.close().addListener(closed -> onDone.run());
            }
        }

        @Override
        public void onOpen(Connection connection) {
            current = connection;
            listener.onLink(replica, true);
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            listener.onMessage(replica, message);
        }

        @Override
        public void onClosed(Connection connection) {
            current = null;
            listener.onLink(replica, false);
        }
    }
}
