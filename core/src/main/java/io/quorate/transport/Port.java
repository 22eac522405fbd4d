package io.quorate.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.MaxMessagesRecvByteBufAllocator;
import io.quorate.ConfigurationException;
import io.quorate.settings.Address;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A listening socket that never holds more connections than it has been allowed descriptors. A connection is a
 * stranger's until it is {@link #admit admitted}, and a newcomer takes a stranger's place, so that stalled connections
 * keep nobody out. Confined to its loop, unless a method says otherwise.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A channel that fails is closed, and its other end tries again.
final class Port {
    private static final Logger LOG = LoggerFactory.getLogger(Port.class);
    private static final int BACKLOG = 4096;
    private static final long RETRY_MILLIS = 100;

    private final Platform platform;
    private final Loop loop;
    private final int mostStrangers;
    private final Consumer<Channel> onAccepted;
    private final Strangers<Channel> strangers = new Strangers<>();
    private final AtomicInteger connections = new AtomicInteger();
    private volatile @Nullable Channel server;
    private int mostConnections;
    private boolean failing;

    /** The consumer gets each connection on the loop, before anything has been read from it. */
    Port(Platform platform, Loop loop, int mostStrangers, Consumer<Channel> onAccepted) {
        this.platform = platform;
        this.loop = loop;
        this.mostStrangers = mostStrangers;
        this.onAccepted = onAccepted;
    }

    /**
     * Takes the address in place of any that it had, and says what was bound. Connections wait in the backlog until
     * {@link #open}, and those that came earlier stay. Not for the loop.
     *
     * @param setting the one that would mend a failure
     * @throws ConfigurationException if the address cannot be had
     */
    Address bind(Address address, String setting) {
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
        return new Address(local.getAddress().getHostAddress(), local.getPort());
    }

    private InetSocketAddress resolve(Address address, String setting) {
        try {
            return new InetSocketAddress(platform.resolver().resolve(address.host())[0], address.port());
        } catch (UnknownHostException e) {
            throw new ConfigurationException(
                    "Cannot listen on " + address + ": the name does not resolve. Set " + setting
                            + " to an address of this machine.",
                    e);
        }
    }

    void open() {
        Channel bound = server;
        if (bound != null) {
            bound.config().setAutoRead(true);
        }
    }

    /** The connections that came through this port and are still open, admitted or not. For any thread. */
    int connections() {
        return connections.get();
    }

    void limit(int descriptors) {
        mostConnections = descriptors;
        while (connections.get() > descriptors && strangers.size() > 0) {
            evictStranger();
        }
    }

    /** The stranger has sent something, and so outlasts those that have not. */
    void onHeard(Channel channel) {
        strangers.onHeard(channel);
    }

    /** The connection is no longer this port's to close. */
    void admit(Channel channel) {
        strangers.remove(channel);
    }

    private void evictStranger() {
        Channel evicted = strangers.evict();
        if (evicted != null) {
            Sockets.abort(evicted);
        }
    }

    private void accept(Channel channel) {
        boolean full = connections.get() >= mostConnections;
        if (!(channel.remoteAddress() instanceof InetSocketAddress from) || (full && strangers.size() == 0)) {
            channel.unsafe().closeForcibly();
            return;
        }
        if (full || strangers.size() >= mostStrangers) {
            evictStranger();
        }
        connections.incrementAndGet();
        strangers.add(channel, from.getAddress());
        // This is the loop's own thread, so the channel is registered when the call returns.
        boolean registered = loop.events().register(channel).isSuccess();
        channel.closeFuture().addListener(closed -> {
            connections.decrementAndGet();
            // Only an admitted connection leaves the loop, and that one is no stranger any more.
            if (loop.isCurrent()) {
                strangers.remove(channel);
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
            evictStranger();
            context.channel().config().setAutoRead(false);
            loop.after(TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS), Port.this::open);
        }
    }
}
