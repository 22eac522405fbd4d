package io.quorate.transport.handshake;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import io.quorate.transport.socket.IoLoop;
import io.quorate.transport.socket.Sockets;
import java.util.ArrayList;
import java.util.List;

/**
 * Moves an accepted channel from the acceptor's event loop to the loop that will serve it. A correct dialer sends
 * nothing more until it has received our hello, but any bytes that did arrive with its own are kept and delivered in
 * order.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public // Every outcome reaches a listener.
final class EventLoopHandover extends ChannelInboundHandlerAdapter {
    private final List<Object> early = new ArrayList<>();

    private EventLoopHandover() {}

    /**
     * Moves the channel. If it is still open, {@code takeOver} then runs on the new loop, and must add the handler that
     * reads it.
     */
    public static void move(Channel channel, IoLoop loop, Runnable takeOver) {
        EventLoopHandover handover = new EventLoopHandover();
        channel.pipeline().addLast(handover);
        channel.deregister().addListener(left -> {
            // Registering and taking over are one task on the new loop, so that nothing is read between the two.
            if (!loop.offer(() -> handover.arrive(channel, loop, takeOver))) {
                channel.unsafe().closeForcibly();
                handover.early.forEach(ReferenceCountUtil::release);
            }
        });
    }

    private void arrive(Channel channel, IoLoop loop, Runnable takeOver) {
        if (channel.isActive() && loop.events().register(channel).isSuccess()) {
            takeOver.run();
        }
        ChannelHandlerContext context = channel.pipeline().context(this);
        if (context == null || !channel.isActive()) {
            early.forEach(ReferenceCountUtil::release);
            return;
        }
        early.forEach(context::fireChannelRead);
        channel.pipeline().remove(this);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        early.add(bytes);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        Sockets.abort(context.channel());
    }
}
