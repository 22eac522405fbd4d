package io.quorate.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.quorate.codec.MalformedException;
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
    private final HandshakeTime strangersTime = new HandshakeTime(System.nanoTime());
    private long quietUntilNanos = System.nanoTime();

    Acceptor(Station station, Tls tls, String name, int mostHandshakes, Admission admission) {
        this.station = station;
        this.tls = tls;
        this.admission = admission;
        this.loop = new Loop(station.platform(), name + "-handshakes", false);
        this.port = new Port(station.platform(), loop, mostHandshakes, this::greet);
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
        channel.pipeline().addLast(incoming.timing);
        incoming.start();
        incoming.charge(ACCEPT_NANOS);
    }

    private final class Incoming extends Greeting {
        private final Timing timing = new Timing();
        private final String from;
        private boolean heard;
        private boolean admitted;
        private long chargedNanos;

        Incoming(Channel channel) {
            super(channel, station.platform());
            this.from = String.valueOf(channel.remoteAddress());
        }

        /** The thread serves nobody but strangers, so resting it is what limits them. */
        void charge(long nanos) {
            chargedNanos += nanos;
            long restNanos = strangersTime.charge(System.nanoTime(), nanos);
            if (restNanos > 0 && !station.isClosing()) {
                LockSupport.parkNanos(restNanos);
            }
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
            admitted = true;
            port.admit(channel);
            strangersTime.refund(chargedNanos);
            channel.pipeline().remove(timing);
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

        /** Stands before TLS, which it sets up at the first byte, so that a silent connection costs only its socket. */
        private final class Timing extends ChannelInboundHandlerAdapter {
            @Override
            public void channelRead(ChannelHandlerContext context, Object bytes) {
                long startNanos = System.nanoTime();
                if (!heard) {
                    heard = true;
                    port.onHeard(channel);
                    secure(tls);
                }
                context.fireChannelRead(bytes);
                if (!admitted) {
                    charge(System.nanoTime() - startNanos);
                }
            }
        }
    }
}
