package io.quorate.transport.socket;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.SslHandler;

/** Operations on a socket that do not depend on how far its connection has been set up. */
@SuppressWarnings("FutureReturnValueIgnored")
public // A close ends in channelInactive.
final class Sockets {
    private Sockets() {}

    /** Closes the socket without sending TLS's closing message, which a dead peer would never read. */
    public static void abort(Channel channel) {
        ChannelHandlerContext tls = channel.pipeline().context(SslHandler.class);
        if (tls == null) {
            channel.close();
        } else {
            tls.close();
        }
    }
}
