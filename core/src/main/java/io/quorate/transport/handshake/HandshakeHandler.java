package io.quorate.transport.handshake;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.transport.connection.FrameWriter;
import io.quorate.transport.socket.NetworkPlatform;
import io.quorate.transport.tls.TlsContext;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Handles a new connection until the TLS handshake is complete and the other end's hello has arrived. One deadline
 * covers both, so a stalled connection is closed. Either the connection is handed to its next handler or
 * {@link #onFailed} is called, never both.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public // A failed write or close ends in channelInactive.
abstract class HandshakeHandler extends ChannelInboundHandlerAdapter {
    private static final int PATIENCE = 10;

    public final Channel channel;
    private final NetworkPlatform platform;
    private final ByteBuffer hello = ByteBuffer.allocate(Integer.BYTES + HelloFrame.MOST_BYTES);
    private @Nullable X509Certificate certificate;
    private @Nullable Future<?> deadline;
    private boolean ended;

    public HandshakeHandler(Channel channel, NetworkPlatform platform) {
        this.channel = channel;
        this.platform = platform;
    }

    /** The other end has proved that it holds this certificate's key. */
    public abstract void onSecured(X509Certificate peer) throws CertificateException;

    /**
     * Checks the hello, and returns the task that installs the next handler. The task runs after this handler has been
     * removed.
     */
    public abstract Runnable onHello(X509Certificate peer, ByteBuffer frame)
            throws CertificateException, MalformedException;

    public abstract void onFailed(Throwable cause, boolean secured);

    /** Starts the deadline and joins the pipeline. Nothing can be sent or received until {@link #secure} is called. */
    public final void start() {
        long millis = PATIENCE * platform.patienceMillis();
        deadline = channel.eventLoop()
                .schedule(
                        () -> fail(new SocketTimeoutException("no handshake within " + millis + " ms")),
                        millis,
                        TimeUnit.MILLISECONDS);
        channel.pipeline().addLast(this);
    }

    /**
     * Adds TLS in front of this handler. This handler is installed first, so that it sees the event of a handshake that
     * fails at once.
     */
    public final void secure(TlsContext tls) {
        channel.pipeline().addBefore(channel.pipeline().context(this).name(), null, tls.newHandler(channel.alloc()));
    }

    public final void say(HelloFrame own) {
        channel.writeAndFlush(FrameWriter.frame(own, own.encodedBytes()));
    }

    @Override
    public final void userEventTriggered(ChannelHandlerContext context, Object event) throws Exception {
        if (event instanceof SslHandshakeCompletionEvent handshake) {
            if (!handshake.isSuccess()) {
                // Closing here would keep the alert that says why from being sent.
                channel.eventLoop().execute(() -> fail(handshake.cause()));
                return;
            }
            SslHandler tls = channel.pipeline().get(SslHandler.class);
            certificate = (X509Certificate) tls.engine().getSession().getPeerCertificates()[0];
            onSecured(certificate);
        }
    }

    @Override
    public final void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
        ByteBuf in = (ByteBuf) bytes;
        try {
            if (!ended && certificate != null && gather(in)) {
                Runnable takeOver = onHello(certificate, hello.flip().position(Integer.BYTES));
                end();
                channel.pipeline().remove(this);
                takeOver.run();
                if (in.isReadable()) {
                    // This handler's own context has left the pipeline, and does not lead to its successor.
                    channel.pipeline().firstContext().fireChannelRead(in.retain());
                }
            }
        } finally {
            in.release();
        }
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        fail(cause);
    }

    @Override
    public final void channelInactive(ChannelHandlerContext context) {
        fail(new ClosedChannelException());
    }

    /** Reads the hello's bytes and no more. Returns whether the hello is complete. */
    private boolean gather(ByteBuf in) throws MalformedException {
        while (in.isReadable()) {
            hello.put(in.readByte());
            if (hello.position() >= Integer.BYTES) {
                int length = hello.getInt(0);
                ByteReader.require(length >= 0 && length <= HelloFrame.MOST_BYTES, "the first frame is no hello");
                if (hello.position() == Integer.BYTES + length) {
                    return true;
                }
            }
        }
        return false;
    }

    private void fail(Throwable cause) {
        if (!ended) {
            end();
            channel.close();
            onFailed(cause, certificate != null);
        }
    }

    private void end() {
        ended = true;
        if (deadline != null) {
            deadline.cancel(false);
        }
    }
}
