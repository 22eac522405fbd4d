package io.quorate.transport;

import io.netty.channel.Channel;
import io.quorate.chain.Limits;
import io.quorate.flow.Party;
import io.quorate.flow.Traffic;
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
 * Manages introductions: short-lived connections between parties that may not have each other in their views, such as a
 * client with an old view and a new replica.
 *
 * <p>They carry proofs of views, which are public and verified by the receiver, so any certificate from the cluster's
 * authority is accepted. Each lasts at most three seconds. It must be used on the home loop, except for {@link #admit}.
 */
final class Introductions {
    private static final long LIFE_MILLIS = 3000;

    /** The pause after each received message, so that the holder of a removed key cannot keep a replica busy. */
    private static final long PAUSE_MILLIS = 10;

    private final Station station;
    private final Terms terms;
    private final BiConsumer<Message, Consumer<Message>> listener;

    /**
     * The open introductions, by the id of the replica that was dialled or by the key that dialled us. Each has at most
     * one at a time.
     */
    private final Map<Object, Visit> visits = new HashMap<>();

    /** The listener gets each message, and a way to answer it. */
    Introductions(Station station, BiConsumer<Message, Consumer<Message>> listener) {
        this.station = station;
        this.terms = Terms.of(station.platform(), Traffic.INTRODUCTION, Limits.frameBytes(0));
        this.listener = listener;
    }

    /** Makes one attempt to connect and send this message, unless an attempt for that replica is under way. */
    void dial(Member target, Message opening) {
        Visit visit = new Visit(target.id(), opening);
        if (visits.putIfAbsent(target.id(), visit) == null) {
            // Any replica may answer, so the connection is charged apart from the link with the one that is meant.
            Dialer.once(
                    station,
                    target,
                    terms,
                    station.flow().newPeer(),
                    visit,
                    setback -> visits.remove(target.id(), visit));
        }
    }

    /** Makes the handler for an incoming introduction. Any loop may call this. */
    Connection admit(Channel channel, Loop loop, X509Certificate peer, Party party) throws Refusal {
        Reservation reservation = Reservation.among("introductions", party::openAsVisitor);
        Visit visit = new Visit(Identity.linkKey(peer), null);
        return new Connection(
                channel, loop, station.home(), terms, reservation, visit, "a visitor at " + channel.remoteAddress());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A close ends in onClosed.
    private final class Visit implements Endpoint {
        private final Object key;
        private final @Nullable Message opening;
        private boolean open;

        Visit(Object key, @Nullable Message opening) {
            this.key = key;
            this.opening = opening;
        }

        @Override
        public void onOpen(Connection connection) {
            open = opening != null || visits.putIfAbsent(key, this) == null;
            station.home().events().schedule(connection::close, open ? LIFE_MILLIS : 0, TimeUnit.MILLISECONDS);
            if (opening != null) {
                connection.send(Frames.of(opening));
            }
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            if (open) {
                connection.pauseParty(PAUSE_MILLIS);
                listener.accept(message, answer -> connection.send(Frames.of(answer)));
            }
        }

        @Override
        public void onClosed(Connection connection) {
            visits.remove(key, this);
        }
    }
}
