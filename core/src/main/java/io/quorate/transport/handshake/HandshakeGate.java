package io.quorate.transport.handshake;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import io.quorate.transport.socket.Sockets;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * Sits in front of TLS on an unauthenticated connection, and holds its bytes back until the {@link HandshakeScheduler
 * scheduler} gives it a turn. The processor time of each turn is charged to the budget that all handshakes share.
 *
 * <p>The acceptor removes the gate from the pipeline once the other end has proved its identity. That refunds the time,
 * so that legitimate connections do not use up the budget.
 */
public final class HandshakeGate extends ChannelInboundHandlerAdapter implements HandshakeScheduler.Handshake {
    private final Channel channel;
    private final InetAddress from;
    private final HandshakeScheduler scheduler;
    private final Runnable addTls;
    private @Nullable Object held;
    private boolean begun;
    private boolean requested;
    private long chargedNanos;

    /** {@code addTls} runs at the first turn. Until then the connection costs only its socket and one buffer. */
    public HandshakeGate(Channel channel, InetAddress from, HandshakeScheduler scheduler, Runnable addTls) {
        this.channel = channel;
        this.from = from;
        this.scheduler = scheduler;
        this.addTls = addTls;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        if (held == null) {
            held = bytes;
            channel.config().setAutoRead(false);
        } else {
            // Netty reads on only if the other end has closed, and then no handshake can be finished.
            ReferenceCountUtil.release(bytes);
            Sockets.abort(channel);
        }
    }

    /**
     * Asks for a turn. TLS would react to this event by reading more, so the event is passed on only together with the
     * held bytes.
     */
    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (held != null && !requested) {
            requested = true;
            scheduler.request(this);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        scheduler.cancel(this);
        ReferenceCountUtil.release(held);
        held = null;
        context.fireChannelInactive();
    }

    @Override
    public InetAddress from() {
        return from;
    }

    @Override
    public boolean hasBegun() {
        return begun;
    }

    @Override
    public long proceed() {
        // Netty reports a closed channel in a later task, so its turn may come first.
        if (!channel.isActive()) {
            return 0;
        }
        long startNanos = System.nanoTime();
        requested = false;
        if (!begun) {
            begun = true;
            addTls.run();
        }
        channel.config().setAutoRead(true);
        ChannelHandlerContext context = channel.pipeline().context(this);
        Object bytes = held;
        held = null;
        context.fireChannelRead(bytes).fireChannelReadComplete();
        if (context.isRemoved()) {
            return -chargedNanos;
        }
        long spentNanos = System.nanoTime() - startNanos;
        chargedNanos += spentNanos;
        return spentNanos;
    }
}
