package io.quorate.transport.socket;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.MaxMessagesRecvByteBufAllocator;
import io.quorate.ConfigurationException;
import io.quorate.settings.NetworkAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A listening socket that never holds more connections than its share of the file descriptors.
 *
 * <p>A connection counts as unauthenticated until it is {@link #admit admitted}. When the port is full, a new
 * connection evicts an unauthenticated one, so that stalled connections cannot keep everybody else out. It must be used
 * on its loop, unless a method says otherwise.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public // A channel that fails is closed, and its other end tries again.
final class ListeningPort {
    private static final Logger LOG = LoggerFactory.getLogger(ListeningPort.class);
    private static final int BACKLOG = 4096;
    private static final long RETRY_MILLIS = 100;

    private final NetworkPlatform platform;
    private final IoLoop loop;
    private final int mostUnauthenticated;
    private final Consumer<Channel> onAccepted;
    private final UnauthenticatedConnections<Channel> unauthenticated = new UnauthenticatedConnections<>();
    private final AtomicInteger connections = new AtomicInteger();
    private volatile @Nullable Channel server;
    private int mostConnections;
    private boolean failing;

    /** The consumer gets each connection on the loop, before anything has been read from it. */
    public ListeningPort(NetworkPlatform platform, IoLoop loop, int mostUnauthenticated, Consumer<Channel> onAccepted) {
        this.platform = platform;
        this.loop = loop;
        this.mostUnauthenticated = mostUnauthenticated;
        this.onAccepted = onAccepted;
    }

    /**
     * Binds to the address, closes any earlier listening socket, and returns the address that was bound. New
     * connections wait in the backlog until {@link #open}, and existing ones stay open. It blocks, so it must not be
     * called on the loop.
     *
     * @param setting the name of the setting that an error message tells the user to change
     * @throws ConfigurationException if the address cannot be bound
     */
    public NetworkAddress bind(NetworkAddress address, String setting) {
        InetSocketAddress local = resolve(address, setting);
        Channel fresh = platform.newServerSocket();
        fresh.config().setAutoRead(false);
        fresh.config().setOption(ChannelOption.SO_BACKLOG, BACKLOG);
        fresh.config().setOption(ChannelOption.SO_REUSEADDR, true);
        // One at a time, so that the loop reads and closes between any two, and a flood cannot outrun it.
        fresh.config()
                .<MaxMessagesRecvByteBufAllocator>getRecvByteBufAllocator()
                .maxMessagesPerRead(1);
        fresh.pipeline().addLast(new Accepting());
        loop.events().register(fresh).syncUninterruptibly();
        ChannelFuture bound = fresh.bind(local).awaitUninterruptibly();
        if (!bound.isSuccess()) {
            fresh.close();
            String cause = String.valueOf(bound.cause().getMessage());
            throw new ConfigurationException(
                    "Cannot listen on " + address + ": "
                            + (cause.contains("in use")
                                    ? "the port is in use. Is this replica running already?"
                                    : cause + ". Set " + setting
                                            + " to an address and port that this process may use."),
                    bound.cause());
        }
        Channel old = server;
        server = fresh;
        if (old != null) {
            old.close();
        }
        return new NetworkAddress(local.getAddress().getHostAddress(), local.getPort());
    }

    private InetSocketAddress resolve(NetworkAddress address, String setting) {
        try {
            return new InetSocketAddress(platform.resolver().resolve(address.host())[0], address.port());
        } catch (UnknownHostException e) {
            throw new ConfigurationException(
                    "Cannot listen on " + address + ": the name does not resolve. Set " + setting
                            + " to an address of this machine.",
                    e);
        }
    }

    public void open() {
        Channel bound = server;
        if (bound != null) {
            bound.config().setAutoRead(true);
        }
    }

    /**
     * The number of open connections that came through this port, whether admitted or not. Any thread may call this.
     */
    public int connections() {
        return connections.get();
    }

    public void limit(int descriptors) {
        mostConnections = descriptors;
        while (connections.get() > descriptors && unauthenticated.size() > 0) {
            evictUnauthenticated();
        }
    }

    /** Notes that an unauthenticated connection has sent something, which protects it from a flood of silent ones. */
    public void onHeard(Channel channel) {
        unauthenticated.onHeard(channel);
    }

    /** Notes that the connection has authenticated, so that this port never evicts it. */
    public void admit(Channel channel) {
        unauthenticated.remove(channel);
    }

    private void evictUnauthenticated() {
        Channel evicted = unauthenticated.evict();
        if (evicted != null) {
            Sockets.abort(evicted);
        }
    }

    private void accept(Channel channel) {
        boolean full = connections.get() >= mostConnections;
        if (!(channel.remoteAddress() instanceof InetSocketAddress from) || (full && unauthenticated.size() == 0)) {
            channel.unsafe().closeForcibly();
            return;
        }
        if (full || unauthenticated.size() >= mostUnauthenticated) {
            evictUnauthenticated();
        }
        connections.incrementAndGet();
        unauthenticated.add(channel, from.getAddress());
        // This is the loop's own thread, so the channel is registered when the call returns.
        boolean registered = loop.events().register(channel).isSuccess();
        channel.closeFuture().addListener(closed -> {
            connections.decrementAndGet();
            // Only an admitted connection moves to another loop, and that has already left the set.
            if (loop.isCurrent()) {
                unauthenticated.remove(channel);
            }
        });
        if (registered) {
            onAccepted.accept(channel);
        }
    }

    private final class Accepting extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object accepted) {
            failing = false;
            accept((Channel) accepted);
        }

        /**
         * Accepting fails when something else in the process has used the descriptors up, and would fail again at once.
         * The first failure after a success is logged.
         */
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (!failing) {
                LOG.warn("Cannot accept a connection, and will try every {} ms: {}", RETRY_MILLIS, cause.toString());
            }
            failing = true;
            evictUnauthenticated();
            context.channel().config().setAutoRead(false);
            loop.after(TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS), ListeningPort.this::open);
        }
    }
}
