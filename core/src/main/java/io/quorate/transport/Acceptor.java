package io.quorate.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.quorate.ConfigurationException;
import io.quorate.codec.MalformedException;
import io.quorate.settings.Address;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replica's port. It takes each connection through its greeting, and hands on those that pass. */
@SuppressWarnings("FutureReturnValueIgnored") // A channel that fails is closed, and its dialer tries again.
final class Acceptor extends ChannelInboundHandlerAdapter {
    static final int HANDSHAKES = 2048;

    private static final Logger LOG = LoggerFactory.getLogger(Acceptor.class);
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Decides what becomes of a greeted connection, on any loop. */
    interface Admission {
        Connection admit(Channel channel, Loop loop, Hello.Purpose purpose, X509Certificate peer)
                throws CertificateException;
    }

    private final Station station;
    private final Tls tls;
    private final Admission admission;
    private final Channel server;
    private final Set<Channel> greeting = new LinkedHashSet<>();
    private final AtomicLong quietUntilNanos = new AtomicLong(System.nanoTime());

    Acceptor(Station station, Tls tls, Admission admission) {
        this.station = station;
        this.tls = tls;
        this.admission = admission;
        this.server = station.platform().newServerSocket();
    }

    /** Takes the port, and says what was bound. Connections wait in its backlog until {@link #open}. */
    Address bind(Address address) {
        server.config().setAutoRead(false);
        server.config().setOption(ChannelOption.SO_BACKLOG, 2 * HANDSHAKES);
        server.pipeline().addLast(this);
        return bind(station.platform(), station.home(), server, address, "listen");
    }

    /** Not to be called on the loop. An error names the setting that would mend it. */
    static Address bind(Platform platform, Loop loop, Channel server, Address address, String setting) {
        server.config().setOption(ChannelOption.SO_REUSEADDR, true);
        loop.events().register(server).syncUninterruptibly();
        InetSocketAddress local;
        try {
            local = new InetSocketAddress(platform.resolver().resolve(address.host())[0], address.port());
        } catch (UnknownHostException e) {
            throw new ConfigurationException(
                    "Cannot listen on " + address + ": the name does not resolve. Set " + setting
                            + " to an address of this machine.",
                    e);
        }
        ChannelFuture bound = server.bind(local).awaitUninterruptibly();
        if (!bound.isSuccess()) {
            String cause = String.valueOf(bound.cause().getMessage());
            throw new ConfigurationException(
                    "Cannot listen on " + address + ": "
                            + (cause.contains("in use")
                                    ? "the port is in use. Is this replica running already?"
                                    : cause + ". Set " + setting
                                            + " to an address and port that this process may use."),
                    bound.cause());
        }
        return new Address(local.getAddress().getHostAddress(), local.getPort());
    }

    /** Gives the port up. The connections that came through it stay. */
    void close() {
        server.close();
    }

    void open() {
        server.config().setAutoRead(true);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object accepted) {
        Channel channel = (Channel) accepted;
        if (station.isClosing()) {
            channel.unsafe().closeForcibly();
            return;
        }
        if (greeting.size() >= HANDSHAKES) {
            // The oldest goes, so that stalled handshakes cannot keep anyone else out.
            Channel oldest = greeting.iterator().next();
            greeting.remove(oldest);
            oldest.close();
        }
        greeting.add(channel);
        Loop loop = station.spareLoop();
        channel.config().setOption(ChannelOption.TCP_NODELAY, true);
        // The listener comes first. Added to a registration that is over, it would run after the first bytes were read.
        ChannelPromise registration = new DefaultChannelPromise(channel, loop.events());
        registration.addListener(registered -> {
            if (registered.isSuccess()) {
                new Incoming(channel, loop).start(tls);
            } else {
                forget(channel);
            }
        });
        loop.events().register(registration);
    }

    /** Accepting fails when descriptors run out, and would fail again at once. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        LOG.warn("Cannot accept a connection, and will try again in a second: {}", cause.toString());
        server.config().setAutoRead(false);
        context.executor().schedule(this::open, 1, TimeUnit.SECONDS);
    }

    private void forget(Channel channel) {
        station.home().execute(() -> greeting.remove(channel));
    }

    private final class Incoming extends Greeting {
        private final Loop loop;
        private final String from;

        Incoming(Channel channel, Loop loop) {
            super(channel, station.platform());
            this.loop = loop;
            this.from = String.valueOf(channel.remoteAddress());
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
            Loop serving = purpose == Hello.Purpose.ORDERING ? station.home() : loop;
            Connection connection = admission.admit(channel, serving, purpose, peer);
            Runnable welcome = () -> {
                if (channel.isActive()) {
                    say(new Hello(station.genesis(), purpose));
                }
                if (channel.isActive()) {
                    channel.pipeline().addLast(connection);
                }
            };
            forget(channel);
            return serving == loop ? welcome : () -> moveHome(welcome);
        }

        /** The dialer is silent until it is welcomed, so nothing arrives while the channel changes loops. */
        private void moveHome(Runnable welcome) {
            channel.deregister()
                    .addListener(
                            left -> station.home().events().register(channel).addListener(moved -> welcome.run()));
        }

        @Override
        void onFailed(Throwable cause, boolean secured) {
            forget(channel);
            long now = System.nanoTime();
            long quietUntil = quietUntilNanos.get();
            Setback setback = Setback.of(cause);
            boolean probe = cause instanceof ClosedChannelException || station.isClosing();
            // Anyone can cause this line, so it is rationed.
            if (!probe && now - quietUntil >= 0 && quietUntilNanos.compareAndSet(quietUntil, now + QUIET_NANOS)) {
                LOG.warn("Refused a connection from {}: {}", from, setback.reason());
            } else {
                LOG.debug("Refused a connection from {}: {}", from, setback.reason());
            }
        }
    }
}
