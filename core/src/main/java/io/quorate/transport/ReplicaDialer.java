package io.quorate.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.util.NetUtil;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.flowcontrol.RemoteParty;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.Member;
import io.quorate.settings.NetworkAddress;
import io.quorate.transport.connection.ConnectionListener;
import io.quorate.transport.connection.ConnectionReservation;
import io.quorate.transport.connection.ConnectionRules;
import io.quorate.transport.connection.FramedConnection;
import io.quorate.transport.handshake.HandshakeHandler;
import io.quorate.transport.handshake.HelloFrame;
import io.quorate.transport.socket.IoLoop;
import io.quorate.transport.tls.ConnectionRefusal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects to one replica whenever its listener has no connection, until it is stopped. Failed attempts are repeated
 * after pauses that double up to a limit. The host name is resolved again for each attempt, so a replica that moves is
 * found. Its methods must be called on the home loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches a listener.
final class ReplicaDialer {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaDialer.class);
    private static final long FIRST_PAUSE_MILLIS = 10;
    private static final long REPLICA_PAUSE_MILLIS = 100;
    private static final long CLIENT_PAUSE_MILLIS = 250;

    /**
     * The pause after the certificate or hello was refused. It is long, because a handshake costs both ends far more
     * than a failed TCP connection does.
     */
    private static final long REFUSED_PAUSE_MILLIS = 1000;

    /**
     * Two replicas both dial each other. The one with the lower id pauses this long, so that their attempts rarely
     * collide.
     */
    private static final long DEFERRING_PAUSE_MILLIS = 250;

    private static final int CONNECT_PATIENCE = 3;

    private final EventLoopsAndPools resources;

    private final HelloFrame hello;
    private final IoLoop loop;
    private final ConnectionRules rules;
    private final RemoteParty party;
    private final ConnectionListener endpoint;
    private final Consumer<ConnectFailure> onConnectFailure;
    private volatile Member target;
    private boolean stopped;
    private boolean defers;

    /** Whether an attempt is scheduled or under way, or has made a connection that is still open. */
    private boolean busy;

    private @Nullable Future<?> retry;
    private String reported = "";
    private long pauseMillis = FIRST_PAUSE_MILLIS;
    private int attempts;

    ReplicaDialer(
            EventLoopsAndPools resources,
            Member target,
            HelloFrame.Purpose purpose,
            ConnectionRules rules,
            RemoteParty party,
            ConnectionListener endpoint,
            Consumer<ConnectFailure> onConnectFailure) {
        this.resources = resources;
        this.target = target;
        this.hello = new HelloFrame(resources.genesis(), purpose);
        this.loop = purpose == HelloFrame.Purpose.BULK ? resources.spareLoop() : resources.homeLoop();
        this.rules = rules;
        this.party = party;
        this.endpoint = endpoint;
        this.onConnectFailure = onConnectFailure;
    }

    /**
     * Makes a single attempt to open an introduction connection to whichever replica answers at the target's address.
     */
    static void once(
            EventLoopsAndPools resources,
            Member target,
            ConnectionRules rules,
            RemoteParty party,
            ConnectionListener endpoint,
            Consumer<ConnectFailure> onConnectFailure) {
        ReplicaDialer dialer = new ReplicaDialer(
                resources, target, HelloFrame.Purpose.INTRODUCTION, rules, party, endpoint, onConnectFailure);
        dialer.dial();
        dialer.stop();
    }

    /** Uses the replica's new address for later attempts. */
    void retarget(Member moved) {
        target = moved;
    }

    /** Makes no further attempt. */
    void stop() {
        stopped = true;
    }

    /** Starts dialling after a pause, as the end that lets the other try first. */
    void defer() {
        defers = true;
        onEndpointClosed();
    }

    /** Dials again because the connection was lost. That may have been a connection which the other end had opened. */
    void onEndpointClosed() {
        if (!busy) {
            pauseMillis = FIRST_PAUSE_MILLIS;
            pause(false);
        }
    }

    void dial() {
        retry = null;
        busy = !stopped && !resources.isClosing() && !endpoint.isConnected();
        if (!busy) {
            reported = "";
            return;
        }
        int attempt = attempts++;
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(target.host());
        if (literal != null) {
            connect(literal);
            return;
        }
        resources.lookUp(() -> {
            try {
                InetAddress[] addresses = resources.platform().resolver().resolve(target.host());
                connect(addresses[Math.floorMod(attempt, addresses.length)]);
            } catch (UnknownHostException | RuntimeException e) {
                failed(new ConnectFailure("its host name does not resolve", false));
            }
        });
    }

    /** Cuts a pause between attempts short. */
    void redialNow() {
        if (retry != null && retry.cancel(false)) {
            dial();
        }
    }

    private void connect(InetAddress address) {
        loop.execute(() -> {
            if (resources.isClosing()) {
                return;
            }
            try {
                open(new InetSocketAddress(address, target.port()));
            } catch (RuntimeException e) {
                failed(ConnectFailure.of(e));
            }
        });
    }

    private void open(InetSocketAddress address) {
        Channel channel = resources.platform().newSocket();
        channel.config().setOption(ChannelOption.TCP_NODELAY, true);
        // Without this, the local port that the system picks for this socket could keep a replica from listening on
        // that port.
        channel.config().setOption(ChannelOption.SO_REUSEADDR, true);
        channel.config().setConnectTimeoutMillis((int)
                (CONNECT_PATIENCE * resources.platform().patienceMillis()));
        loop.events().register(channel).addListener(registered -> {
            if (!registered.isSuccess()) {
                failed(ConnectFailure.of(registered.cause()));
                return;
            }
            channel.connect(address).addListener(connected -> {
                if (connected.isSuccess()) {
                    Outgoing outgoing = new Outgoing(channel);
                    outgoing.start();
                    outgoing.secure(resources.dialing());
                } else {
                    channel.close();
                    failed(ConnectFailure.of(connected.cause()));
                }
            });
        });
    }

    private void failed(ConnectFailure connectFailure) {
        resources.homeLoop().execute(() -> {
            if (resources.isClosing()) {
                return;
            }
            if (!stopped
                    && !endpoint.isConnected()
                    && !connectFailure.reason().equals(reported)
                    && hello.purpose() != HelloFrame.Purpose.BULK) {
                reported = connectFailure.reason();
                if (connectFailure.refused()) {
                    LOG.warn("No link to {}: {}", name(), reported);
                } else if (hello.purpose() == HelloFrame.Purpose.ORDERING) {
                    LOG.info("No link to {} yet: {}", name(), reported);
                }
            }
            pause(connectFailure.refused());
            if (!stopped || hello.purpose() == HelloFrame.Purpose.INTRODUCTION) {
                onConnectFailure.accept(connectFailure);
            }
        });
    }

    private void pause(boolean refused) {
        if (stopped || resources.isClosing()) {
            return;
        }
        busy = true;
        long longest = hello.purpose() == HelloFrame.Purpose.CLIENT ? CLIENT_PAUSE_MILLIS : REPLICA_PAUSE_MILLIS;
        long millis = refused ? REFUSED_PAUSE_MILLIS : defers ? DEFERRING_PAUSE_MILLIS : pauseMillis;
        pauseMillis = Math.min(2 * pauseMillis, longest);
        // The pause is randomised, so that all the clients of a restarted replica do not connect in the same instant.
        long spread = millis - ThreadLocalRandom.current().nextLong(millis / 4);
        retry = resources.homeLoop().events().schedule(this::dial, spread, TimeUnit.MILLISECONDS);
    }

    private String name() {
        return "replica " + target.id() + " at " + new NetworkAddress(target.host(), target.port());
    }

    private final class Outgoing extends HandshakeHandler {
        Outgoing(Channel channel) {
            super(channel, resources.platform());
        }

        @Override
        public void onSecured(X509Certificate peer) throws ConnectionRefusal {
            if (hello.purpose() != HelloFrame.Purpose.INTRODUCTION
                    && !PartyIdentity.linkKey(peer).equals(target.linkKey())) {
                throw new ConnectionRefusal("replica " + resources.trust().replicaOf(peer) + " answers at its address");
            }
            endpoint.claim(true);
            say(hello);
        }

        @Override
        public Runnable onHello(X509Certificate peer, ByteBuffer frame) throws ConnectionRefusal, MalformedException {
            ByteReader.require(
                    HelloFrame.read(frame, hello.genesis()) == hello.purpose(), "its hello is for another purpose");
            return () -> {
                long openedNanos = System.nanoTime();
                channel.pipeline()
                        .addLast(new FramedConnection(
                                channel,
                                loop,
                                resources.homeLoop(),
                                rules,
                                ConnectionReservation.of(party),
                                endpoint,
                                name()));
                channel.closeFuture().addListener(closed -> resources.homeLoop().execute(() -> onLost(openedNanos)));
            };
        }

        private void onLost(long openedNanos) {
            reported = "";
            // The pause is reset only after a connection has lasted, so that one which breaks at once is not retried in
            // a tight loop.
            if (System.nanoTime() - openedNanos > TimeUnit.SECONDS.toNanos(1)) {
                pauseMillis = FIRST_PAUSE_MILLIS;
            }
            pause(false);
        }

        @Override
        public void onFailed(Throwable cause, boolean secured) {
            // In TLS 1.3 this end's handshake is over before the other has judged its certificate.
            boolean rejected = secured && cause.getCause() instanceof SSLException;
            failed(
                    rejected
                            ? new ConnectFailure("it rejects the certificate in these credentials", true)
                            : ConnectFailure.of(cause));
        }
    }
}
