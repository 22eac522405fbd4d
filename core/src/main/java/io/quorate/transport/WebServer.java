package io.quorate.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.util.concurrent.Future;
import io.quorate.settings.NetworkAddress;
import io.quorate.transport.socket.FileDescriptorBudget;
import io.quorate.transport.socket.IoLoop;
import io.quorate.transport.socket.ListeningPort;
import io.quorate.transport.socket.NetworkPlatform;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * A minimal HTTP server that answers one GET request on each connection, without authentication. It has a thread of its
 * own, so requests never delay ordering. It limits the number of connections, their lifetime and the size of a request.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every connection is closed by its deadline at the latest.
public final class WebServer implements AutoCloseable {
    private static final int MOST_CONNECTIONS = 256;
    private static final long LIFE_MILLIS = 10_000;
    private static final int HEAD_BYTES = 8192;

    /** An HTTP status, and the text that goes with it. */
    public record Page(int status, String type, String text) {
        public Page(int status, String text) {
            this(status, "text/plain; charset=utf-8", text);
        }
    }

    /** Makes the page of one path, from a request's parameters. */
    public interface Route extends Function<Map<String, List<String>>, Page> {}

    private final IoLoop loop;
    private final Map<String, Route> routes;
    private final ListeningPort port;
    private final FileDescriptorBudget.Claim descriptors;

    /**
     * Binds the address and starts serving.
     *
     * @throws ConfigurationException if the address cannot be bound
     */
    public WebServer(NetworkPlatform platform, String name, NetworkAddress address, Map<String, Route> routes) {
        this.loop = new IoLoop(platform, name, false);
        this.routes = routes;
        this.port = new ListeningPort(platform, loop, MOST_CONNECTIONS, this::serve);
        this.descriptors = new FileDescriptorBudget.Claim(loop, 1, () -> 0, port::connections, port::limit);
        try {
            var unused = port.bind(address, "http.listen");
        } catch (RuntimeException e) {
            loop.close();
            throw e;
        }
        FileDescriptorBudget.OF_PROCESS.add(descriptors);
        loop.execute(port::open);
    }

    private void serve(Channel channel) {
        Future<?> deadline = loop.events().schedule(() -> channel.close(), LIFE_MILLIS, TimeUnit.MILLISECONDS);
        channel.pipeline().addLast(new HttpServerCodec(HEAD_BYTES, HEAD_BYTES, HEAD_BYTES), new Exchange());
        channel.closeFuture().addListener(closed -> deadline.cancel(false));
    }

    private Page answer(HttpRequest request) {
        if (!request.decoderResult().isSuccess()) {
            return new Page(400, "The request is malformed, or its head is too long.\n");
        }
        QueryStringDecoder target = new QueryStringDecoder(request.uri());
        Route route = routes.get(target.rawPath());
        if (route == null) {
            return new Page(404, "The routes are " + new TreeSet<>(routes.keySet()) + ".\n");
        }
        if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
            return new Page(405, "Only GET is served.\n");
        }
        try {
            return route.apply(target.parameters());
        } catch (IllegalArgumentException e) {
            return new Page(400, "A parameter is malformed.\n");
        }
    }

    @Override
    public void close() {
        FileDescriptorBudget.OF_PROCESS.remove(descriptors);
        loop.close();
    }

    /** One request and its answer. */
    private final class Exchange extends SimpleChannelInboundHandler<HttpObject> {
        private boolean answered;

        @Override
        protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
            if (answered || !(part instanceof HttpRequest request)) {
                return;
            }
            answered = true;
            port.onHeard(context.channel());
            Page page = answer(request);
            FullHttpResponse response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1,
                    HttpResponseStatus.valueOf(page.status()),
                    Unpooled.copiedBuffer(page.text(), UTF_8));
            response.headers()
                    .set(HttpHeaderNames.CONTENT_TYPE, page.type())
                    .set(
                            HttpHeaderNames.CONTENT_SECURITY_POLICY,
                            "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
                    .set("x-content-type-options", "nosniff")
                    .set(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_STORE)
                    .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE)
                    .setInt(HttpHeaderNames.CONTENT_LENGTH, response.content().readableBytes());
            context.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }
    }
}
