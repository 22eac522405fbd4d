package io.quorate.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.util.NetUtil;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.flow.Party;
import io.quorate.identity.Identity;
import io.quorate.membership.Member;
import io.quorate.settings.Address;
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
final class Dialer {
    private static final Logger LOG = LoggerFactory.getLogger(Dialer.class);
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

    private final Station station;

    private final Hello hello;
    private final Loop loop;
    private final Terms terms;
    private final Party party;
    private final Endpoint endpoint;
    private final Consumer<Setback> onSetback;
    private volatile Member target;
    private boolean stopped;
    private boolean defers;

    /** Whether an attempt is scheduled or under way, or has made a connection that is still open. */
    private boolean busy;

    private @Nullable Future<?> retry;
    private String reported = "";
    private long pauseMillis = FIRST_PAUSE_MILLIS;
    private int attempts;

    Dialer(
            Station station,
            Member target,
            Hello.Purpose purpose,
            Terms terms,
            Party party,
            Endpoint endpoint,
            Consumer<Setback> onSetback) {
        this.station = station;
        this.target = target;
        this.hello = new Hello(station.genesis(), purpose);
        this.loop = purpose == Hello.Purpose.BULK ? station.spareLoop() : station.home();
        this.terms = terms;
        this.party = party;
        this.endpoint = endpoint;
        this.onSetback = onSetback;
    }

    /**
     * Makes a single attempt to open an introduction connection to whichever replica answers at the target's address.
     */
    static void once(
            Station station, Member target, Terms terms, Party party, Endpoint endpoint, Consumer<Setback> onSetback) {
        Dialer dialer = new Dialer(station, target, Hello.Purpose.INTRODUCTION, terms, party, endpoint, onSetback);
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
        busy = !stopped && !station.isClosing() && !endpoint.isConnected();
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
        station.lookUp(() -> {
            try {
                InetAddress[] addresses = station.platform().resolver().resolve(target.host());
                connect(addresses[Math.floorMod(attempt, addresses.length)]);
            } catch (UnknownHostException | RuntimeException e) {
                failed(new Setback("its host name does not resolve", false));
            }
        });
    }

    /** Cuts a pause between attempts short. */
    void hurry() {
        if (retry != null && retry.cancel(false)) {
            dial();
        }
    }

    private void connect(InetAddress address) {
        loop.execute(() -> {
            if (station.isClosing()) {
                return;
            }
            try {
                open(new InetSocketAddress(address, target.port()));
            } catch (RuntimeException e) {
                failed(Setback.of(e));
            }
        });
    }

    private void open(InetSocketAddress address) {
        Channel channel = station.platform().newSocket();
        channel.config().setOption(ChannelOption.TCP_NODELAY, true);
        // Without this, the local port that the system picks for this socket could keep a replica from listening on
        // that port.
        channel.config().setOption(ChannelOption.SO_REUSEADDR, true);
        channel.config().setConnectTimeoutMillis((int)
                (CONNECT_PATIENCE * station.platform().patienceMillis()));
        loop.events().register(channel).addListener(registered -> {
            if (!registered.isSuccess()) {
                failed(Setback.of(registered.cause()));
                return;
            }
            channel.connect(address).addListener(connected -> {
                if (connected.isSuccess()) {
                    Outgoing outgoing = new Outgoing(channel);
                    outgoing.start();
                    outgoing.secure(station.dialing());
                } else {
                    channel.close();
                    failed(Setback.of(connected.cause()));
                }
            });
        });
    }

    private void failed(Setback setback) {
        station.home().execute(() -> {
            if (station.isClosing()) {
                return;
            }
            if (!stopped
                    && !endpoint.isConnected()
                    && !setback.reason().equals(reported)
                    && hello.purpose() != Hello.Purpose.BULK) {
                reported = setback.reason();
                if (setback.refused()) {
                    LOG.warn("No link to {}: {}", name(), reported);
                } else if (hello.purpose() == Hello.Purpose.ORDERING) {
                    LOG.info("No link to {} yet: {}", name(), reported);
                }
            }
            pause(setback.refused());
            if (!stopped || hello.purpose() == Hello.Purpose.INTRODUCTION) {
                onSetback.accept(setback);
            }
        });
    }

    private void pause(boolean refused) {
        if (stopped || station.isClosing()) {
            return;
        }
        busy = true;
        long longest = hello.purpose() == Hello.Purpose.CLIENT ? CLIENT_PAUSE_MILLIS : REPLICA_PAUSE_MILLIS;
        long millis = refused ? REFUSED_PAUSE_MILLIS : defers ? DEFERRING_PAUSE_MILLIS : pauseMillis;
        pauseMillis = Math.min(2 * pauseMillis, longest);
        // The pause is randomised, so that all the clients of a restarted replica do not connect in the same instant.
        long spread = millis - ThreadLocalRandom.current().nextLong(millis / 4);
        retry = station.home().events().schedule(this::dial, spread, TimeUnit.MILLISECONDS);
    }

    private String name() {
        return "replica " + target.id() + " at " + new Address(target.host(), target.port());
    }

    private final class Outgoing extends Greeting {
        Outgoing(Channel channel) {
            super(channel, station.platform());
        }

        @Override
        void onSecured(X509Certificate peer) throws Refusal {
            if (hello.purpose() != Hello.Purpose.INTRODUCTION
                    && !Identity.linkKey(peer).equals(target.linkKey())) {
                throw new Refusal("replica " + station.trust().replicaOf(peer) + " answers at its address");
            }
            endpoint.claim(true);
            say(hello);
        }

        @Override
        Runnable onHello(X509Certificate peer, ByteBuffer frame) throws Refusal, MalformedException {
            Source.require(Hello.read(frame, hello.genesis()) == hello.purpose(), "its hello is for another purpose");
            return () -> {
                long openedNanos = System.nanoTime();
                channel.pipeline()
                        .addLast(new Connection(
                                channel, loop, station.home(), terms, Reservation.of(party), endpoint, name()));
                channel.closeFuture().addListener(closed -> station.home().execute(() -> onLost(openedNanos)));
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
        void onFailed(Throwable cause, boolean secured) {
            // In TLS 1.3 this end's handshake is over before the other has judged its certificate.
            boolean rejected = secured && cause.getCause() instanceof SSLException;
            failed(rejected ? new Setback("it rejects the certificate in these credentials", true) : Setback.of(cause));
        }
    }
}
