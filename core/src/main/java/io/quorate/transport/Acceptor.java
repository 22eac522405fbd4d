package io.quorate.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.quorate.codec.MalformedException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accepts connections on a replica's port, takes each through the TLS handshake and the hello, and hands those that
 * pass to the event loop that will serve them. It has a thread of its own, so that unauthenticated connections cannot
 * delay ordering.
 */
final class Acceptor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Acceptor.class);
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The estimated processor time for accepting and closing one connection, most of which is spent in the kernel. */
    private static final long ACCEPT_NANOS = 50_000;

    /**
     * Accepts or refuses a connection that has authenticated and sent its hello. It is called on the acceptor's loop.
     */
    interface Admission {
        /** Returns the handler for the connection, which {@code loop} will serve, or throws to refuse it. */
        Connection admit(Channel channel, Loop loop, Hello.Purpose purpose, X509Certificate peer)
                throws CertificateException;
    }

    private final Station station;
    private final Tls tls;
    private final Admission admission;
    private final Loop loop;
    private final Port port;
    private final HandshakeTurns turns;
    private final HandshakeTime acceptingTime = new HandshakeTime(System.nanoTime());
    private long quietUntilNanos = System.nanoTime();

    Acceptor(Station station, Tls tls, String name, int mostHandshakes, Admission admission) {
        this.station = station;
        this.tls = tls;
        this.admission = admission;
        this.loop = new Loop(station.platform(), name + "-handshakes", false);
        this.port = new Port(station.platform(), loop, mostHandshakes, this::greet);
        this.turns = new HandshakeTurns(System::nanoTime, loop::after);
    }

    Loop loop() {
        return loop;
    }

    Port port() {
        return port;
    }

    /** Closes the port and the handshakes under way. Connections that were already handed over stay open. */
    @Override
    public void close() {
        loop.close();
        tls.close();
    }

    private void greet(Channel channel) {
        channel.config().setOption(ChannelOption.TCP_NODELAY, true);
        Incoming incoming = new Incoming(channel);
        channel.pipeline().addLast(incoming.gate);
        incoming.start();
        // This thread serves only unauthenticated connections, so pausing it limits their processor time and delays
        // nothing else.
        long restNanos = acceptingTime.charge(System.nanoTime(), ACCEPT_NANOS);
        if (restNanos > 0 && !station.isClosing()) {
            LockSupport.parkNanos(restNanos);
        }
    }

    private final class Incoming extends Greeting {
        private final InetSocketAddress from;
        private final HandshakeGate gate;

        Incoming(Channel channel) {
            super(channel, station.platform());
            this.from = (InetSocketAddress) channel.remoteAddress();
            this.gate = new HandshakeGate(channel, from.getAddress(), turns, () -> {
                port.onHeard(channel);
                secure(tls);
            });
        }

        @Override
        void onSecured(X509Certificate peer) {}

        @Override
        Runnable onHello(X509Certificate peer, ByteBuffer frame) throws CertificateException, MalformedException {
            Hello.Purpose purpose;
            try {
                purpose = Hello.read(frame, station.genesis());
            } catch (Refusal refusal) {
                // Our hello lets the other end see the same mismatch, and report it to its own operator.
                say(new Hello(station.genesis(), Hello.Purpose.CLIENT));
                throw refusal;
            }
            Loop serving = purpose == Hello.Purpose.ORDERING ? station.home() : station.spareLoop();
            Connection connection = admission.admit(channel, serving, purpose, peer);
            port.admit(channel);
            channel.pipeline().remove(gate);
            return () -> Handover.move(channel, serving, () -> {
                say(new Hello(station.genesis(), purpose));
                if (channel.isActive()) {
                    channel.pipeline().addLast(connection);
                }
            });
        }

        @Override
        void onFailed(Throwable cause, boolean secured) {
            long now = System.nanoTime();
            Setback setback = Setback.of(cause);
            boolean routine = cause instanceof ClosedChannelException
                    || (cause instanceof Refusal refusal && refusal.isRoutine())
                    || station.isClosing();
            // Anyone can cause this warning, so it is logged at most once a second.
            if (!routine && now - quietUntilNanos >= 0) {
                quietUntilNanos = now + QUIET_NANOS;
                LOG.warn("Refused a connection from {}: {}", from, setback.reason());
            } else {
                LOG.debug("Refused a connection from {}: {}", from, setback.reason());
            }
        }
    }
}
