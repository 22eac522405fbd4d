package io.quorate.transport;

import io.netty.channel.Channel;
import io.quorate.identity.Identity;
import io.quorate.membership.Member;
import io.quorate.message.Frames;
import io.quorate.message.Message;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Brief connections between parties that may not have each other in their views. They carry proofs of views, which
 * are public and need no trust, so any certificate of the authority's will do. Confined to the home loop.
 */
final class Introductions {
    private static final int MOST_VISITORS = 512;
    private static final long LIFE_MILLIS = 3000;

    /** After each message, so that a key that has been removed cannot keep a replica busy. */
    private static final long PAUSE_MILLIS = 10;

    private final Station station;
    private final Terms terms;
    private final BiConsumer<Message, Consumer<Message>> listener;

    /** By the replica that was dialled or the key that dialled, of which each has one at a time. */
    private final Map<Object, Visit> visits = new HashMap<>();

    /** The listener gets each message, and a way to answer it. */
    Introductions(Station station, BiConsumer<Message, Consumer<Message>> listener) {
        this.station = station;
        this.terms = Terms.towardsClients(station.platform(), 0);
        this.listener = listener;
    }

    /** Makes one attempt, unless one is under way. */
    void dial(Member target, Message opening) {
        Visit visit = new Visit(target.id(), opening);
        if (visits.putIfAbsent(target.id(), visit) == null) {
            Dialer.once(station, target, terms, visit, setback -> visits.remove(target.id(), visit));
        }
    }

    /** For any loop. */
    Connection admit(Channel channel, Loop loop, X509Certificate peer) {
        Visit visit = new Visit(Identity.linkKey(peer), null);
        return new Connection(channel, loop, station.home(), terms, visit, "a visitor at " + channel.remoteAddress());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A close ends in onClosed.
    private final class Visit implements Endpoint {
        private final Object party;
        private final @Nullable Message opening;
        private boolean open;

        Visit(Object party, @Nullable Message opening) {
            this.party = party;
            this.opening = opening;
        }

        @Override
        public void onOpen(Connection connection) {
            open = opening != null || (visits.size() < MOST_VISITORS && visits.putIfAbsent(party, this) == null);
            station.home().events().schedule(connection::close, open ? LIFE_MILLIS : 0, TimeUnit.MILLISECONDS);
            if (opening != null) {
                connection.send(FrameWriter.frame(Frames.of(opening)));
            }
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            if (open) {
                connection.pause(PAUSE_MILLIS);
                listener.accept(message, answer -> connection.send(FrameWriter.frame(Frames.of(answer))));
            }
        }

        @Override
        public void onClosed(Connection connection) {
            visits.remove(party, this);
        }
    }
}
