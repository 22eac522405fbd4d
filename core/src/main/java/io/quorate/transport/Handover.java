package io.quorate.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayList;
import java.util.List;

/**
 * Moves a channel to another loop. A correct dialer is silent until it is welcomed, but what was read along with its
 * hello is kept and delivered all the same.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches a listener.
final class Handover extends ChannelInboundHandlerAdapter {
    private final List<Object> early = new ArrayList<>();

    private Handover() {}

    /** The task runs on the new loop, if the channel is still open then, and must add the handler that reads it. */
    static void move(Channel channel, Loop loop, Runnable takeOver) {
        Handover handover = new Handover();
        channel.pipeline().addLast(handover);
        channel.deregister().addListener(left -> {
            // A task of the new loop's own, so that nothing is read between the registration and the takeover.
            if (!loop.offer(() -> handover.arrive(channel, loop, takeOver))) {
                channel.unsafe().closeForcibly();
                handover.early.forEach(ReferenceCountUtil::release);
            }
        });
    }

    private void arrive(Channel channel, Loop loop, Runnable takeOver) {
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
