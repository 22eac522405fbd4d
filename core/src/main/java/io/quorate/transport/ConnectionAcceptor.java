package io.quorate.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.quorate.codec.MalformedException;
import io.quorate.transport.connection.FramedConnection;
import io.quorate.transport.handshake.EventLoopHandover;
import io.quorate.transport.handshake.HandshakeCpuBudget;
import io.quorate.transport.handshake.HandshakeGate;
import io.quorate.transport.handshake.HandshakeHandler;
import io.quorate.transport.handshake.HandshakeScheduler;
import io.quorate.transport.handshake.HelloFrame;
import io.quorate.transport.socket.IoLoop;
import io.quorate.transport.socket.ListeningPort;
import io.quorate.transport.tls.ConnectionRefusal;
import io.quorate.transport.tls.TlsContext;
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
final class ConnectionAcceptor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionAcceptor.class);
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The estimated processor time for accepting and closing one connection, most of which is spent in the kernel. */
    private static final long ACCEPT_NANOS = 50_000;

    /**
     * Accepts or refuses a connection that has authenticated and sent its hello. It is called on the acceptor's loop.
     */
    interface Admission {
        /** Returns the handler for the connection, which {@code loop} will serve, or throws to refuse it. */
        FramedConnection admit(Channel channel, IoLoop loop, HelloFrame.Purpose purpose, X509Certificate peer)
                throws CertificateException;
    }

    private final EventLoopsAndPools resources;
    private final TlsContext tls;
    private final Admission admission;
    private final IoLoop loop;
    private final ListeningPort port;
    private final HandshakeScheduler scheduler;
    private final HandshakeCpuBudget acceptingTime = new HandshakeCpuBudget(System.nanoTime());
    private long quietUntilNanos = System.nanoTime();

    ConnectionAcceptor(
            EventLoopsAndPools resources, TlsContext tls, String name, int mostHandshakes, Admission admission) {
        this.resources = resources;
        this.tls = tls;
        this.admission = admission;
        this.loop = new IoLoop(resources.platform(), name + "-handshakes", false);
        this.port = new ListeningPort(resources.platform(), loop, mostHandshakes, this::greet);
        this.scheduler = new HandshakeScheduler(System::nanoTime, loop::after);
    }

    IoLoop loop() {
        return loop;
    }

    ListeningPort port() {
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
        if (restNanos > 0 && !resources.isClosing()) {
            LockSupport.parkNanos(restNanos);
        }
    }

    private final class Incoming extends HandshakeHandler {
        private final InetSocketAddress from;
        private final HandshakeGate gate;

        Incoming(Channel channel) {
            super(channel, resources.platform());
            this.from = (InetSocketAddress) channel.remoteAddress();
            this.gate = new HandshakeGate(channel, from.getAddress(), scheduler, () -> {
                port.onHeard(channel);
                secure(tls);
            });
        }

        @Override
        public void onSecured(X509Certificate peer) {}

        @Override
        public Runnable onHello(X509Certificate peer, ByteBuffer frame)
                throws CertificateException, MalformedException {
            HelloFrame.Purpose purpose;
            try {
                purpose = HelloFrame.read(frame, resources.genesis());
            } catch (ConnectionRefusal refusal) {
                // Our hello lets the other end see the same mismatch, and report it to its own operator.
                say(new HelloFrame(resources.genesis(), HelloFrame.Purpose.CLIENT));
                throw refusal;
            }
            IoLoop serving = purpose == HelloFrame.Purpose.ORDERING ? resources.homeLoop() : resources.spareLoop();
            FramedConnection connection = admission.admit(channel, serving, purpose, peer);
            port.admit(channel);
            channel.pipeline().remove(gate);
            return () -> EventLoopHandover.move(channel, serving, () -> {
                say(new HelloFrame(resources.genesis(), purpose));
                if (channel.isActive()) {
                    channel.pipeline().addLast(connection);
                }
            });
        }

        @Override
        public void onFailed(Throwable cause, boolean secured) {
            long now = System.nanoTime();
            ConnectFailure connectFailure = ConnectFailure.of(cause);
            boolean routine = cause instanceof ClosedChannelException
                    || (cause instanceof ConnectionRefusal refusal && refusal.isRoutine())
                    || resources.isClosing();
            // Anyone can cause this warning, so it is logged at most once a second.
            if (!routine && now - quietUntilNanos >= 0) {
                quietUntilNanos = now + QUIET_NANOS;
                LOG.warn("Refused a connection from {}: {}", from, connectFailure.reason());
            } else {
                LOG.debug("Refused a connection from {}: {}", from, connectFailure.reason());
            }
        }
    }
}
