package io.quorate.transport;

import io.netty.channel.Channel;
import io.quorate.flowcontrol.RemoteParty;
import io.quorate.flowcontrol.TrafficKind;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.message.MessageCodec;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.transport.connection.ConnectionListener;
import io.quorate.transport.connection.ConnectionReservation;
import io.quorate.transport.connection.ConnectionRules;
import io.quorate.transport.connection.FramedConnection;
import io.quorate.transport.socket.IoLoop;
import io.quorate.transport.tls.ConnectionRefusal;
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
final class IntroductionConnections {
    private static final long LIFE_MILLIS = 3000;

    /** The pause after each received message, so that the holder of a removed key cannot keep a replica busy. */
    private static final long PAUSE_MILLIS = 10;

    private final EventLoopsAndPools resources;
    private final ConnectionRules rules;
    private final BiConsumer<Message, Consumer<Message>> listener;

    /**
     * The open introductions, by the id of the replica that was dialled or by the key that dialled us. Each has at most
     * one at a time.
     */
    private final Map<Object, Visit> visits = new HashMap<>();

    /** The listener gets each message, and a way to answer it. */
    IntroductionConnections(EventLoopsAndPools resources, BiConsumer<Message, Consumer<Message>> listener) {
        this.resources = resources;
        this.rules = ConnectionRules.of(resources.platform(), TrafficKind.INTRODUCTION, ProtocolLimits.frameBytes(0));
        this.listener = listener;
    }

    /** Makes one attempt to connect and send this message, unless an attempt for that replica is under way. */
    void dial(Member target, Message opening) {
        Visit visit = new Visit(target.id(), opening);
        if (visits.putIfAbsent(target.id(), visit) == null) {
            // Any replica may answer, so the connection is charged apart from the link with the one that is meant.
            ReplicaDialer.once(
                    resources,
                    target,
                    rules,
                    resources.flowControl().newPeer(),
                    visit,
                    connectFailure -> visits.remove(target.id(), visit));
        }
    }

    /** Makes the handler for an incoming introduction. Any loop may call this. */
    FramedConnection admit(Channel channel, IoLoop loop, X509Certificate peer, RemoteParty party)
            throws ConnectionRefusal {
        ConnectionReservation reservation = ConnectionReservation.among("introductions", party::openAsVisitor);
        Visit visit = new Visit(PartyIdentity.linkKey(peer), null);
        return new FramedConnection(
                channel,
                loop,
                resources.homeLoop(),
                rules,
                reservation,
                visit,
                "a visitor at " + channel.remoteAddress());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A close ends in onClosed.
    private final class Visit implements ConnectionListener {
        private final Object key;
        private final @Nullable Message opening;
        private boolean open;

        Visit(Object key, @Nullable Message opening) {
            this.key = key;
            this.opening = opening;
        }

        @Override
        public void onOpen(FramedConnection connection) {
            open = opening != null || visits.putIfAbsent(key, this) == null;
            resources.homeLoop().events().schedule(connection::close, open ? LIFE_MILLIS : 0, TimeUnit.MILLISECONDS);
            if (opening != null) {
                connection.send(MessageCodec.of(opening));
            }
        }

        @Override
        public void onMessage(FramedConnection connection, Message message) {
            if (open) {
                connection.pauseParty(PAUSE_MILLIS);
                listener.accept(message, answer -> connection.send(MessageCodec.of(answer)));
            }
        }

        @Override
        public void onClosed(FramedConnection connection) {
            visits.remove(key, this);
        }
    }
}
