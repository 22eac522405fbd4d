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
 * Takes each connection to a replica's port through its greeting, and hands on those that pass. It has a thread of its
 * own, so that nobody delays a vote before having proved an identity.
 */
final class Acceptor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Acceptor.class);
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** What accepting and closing a connection is taken to cost, mostly in the kernel. */
    private static final long ACCEPT_NANOS = 50_000;

    /** Decides what becomes of a greeted connection, on the acceptor's loop. */
    interface Admission {
        /** The connection is to be served by {@code loop}. */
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

    /** Gives up the port and the handshakes under way. The connections that were handed on stay. */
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
        // The thread serves nobody but strangers, so resting it is what limits them.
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
                // From this the other end sees the same mismatch, and can tell its own operator.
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
            // Anyone can cause this line, so it is rationed.
            if (!routine && now - quietUntilNanos >= 0) {
                quietUntilNanos = now + QUIET_NANOS;
                LOG.warn("Refused a connection from {}: {}", from, setback.reason());
            } else {
                LOG.debug("Refused a connection from {}: {}", from, setback.reason());
            }
        }
    }
}
