package io.quorate.transport;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.util.ReferenceCountUtil;
import io.quorate.ConfigurationException;
import io.quorate.identity.Identity;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLException;

/**
 * The TLS 1.3 configuration for either accepting or dialling connections. Both ends must present a certificate. It may
 * hold native memory, so it must be closed.
 */
final class Tls implements AutoCloseable {
    static final long CLOSING_MILLIS = 250;

    private final SslContext context;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Tls(SslContextBuilder builder, Platform platform, Trust trust) {
        try {
            context = builder.sslProvider(platform.boringSsl() ? SslProvider.OPENSSL_REFCNT : SslProvider.JDK)
                    .protocols("TLSv1.3")
                    .trustManager(trust)
                    .endpointIdentificationAlgorithm(null)
                    .sessionCacheSize(1)
                    .build();
        } catch (SSLException e) {
            throw new ConfigurationException("TLS cannot be set up with these credentials: " + e.getMessage(), e);
        }
    }

    static Tls accepting(Platform platform, Identity identity, Trust trust) {
        return new Tls(
                SslContextBuilder.forServer(new OwnKey(identity)).clientAuth(ClientAuth.REQUIRE), platform, trust);
    }

    static Tls dialing(Platform platform, Identity identity, Trust trust) {
        return new Tls(SslContextBuilder.forClient().keyManager(new OwnKey(identity)), platform, trust);
    }

    SslHandler newHandler(ByteBufAllocator allocator) {
        SslHandler handler = context.newHandler(allocator);
        // The connection has one deadline for the handshake and the hello together.
        handler.setHandshakeTimeoutMillis(0);
        handler.setCloseNotifyFlushTimeoutMillis(CLOSING_MILLIS);
        return handler;
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            ReferenceCountUtil.release(context);
        }
    }
}
