package io.quorate.transport.tls;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.util.ReferenceCountUtil;
import io.quorate.ConfigurationException;
import io.quorate.identity.PartyIdentity;
import io.quorate.transport.socket.NetworkPlatform;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLException;

/**
 * The TLS 1.3 configuration for either accepting or dialling connections. Both ends must present a certificate. It may
 * hold native memory, so it must be closed.
 */
public final class TlsContext implements AutoCloseable {
    static final long CLOSING_MILLIS = 250;

    private final SslContext context;
    private final AtomicBoolean closed = new AtomicBoolean();

    private TlsContext(SslContextBuilder builder, NetworkPlatform platform, ClusterTrustManager trust) {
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

    public static TlsContext accepting(NetworkPlatform platform, PartyIdentity identity, ClusterTrustManager trust) {
        return new TlsContext(
                SslContextBuilder.forServer(new SingleKeyManager(identity)).clientAuth(ClientAuth.REQUIRE),
                platform,
                trust);
    }

    public static TlsContext dialing(NetworkPlatform platform, PartyIdentity identity, ClusterTrustManager trust) {
        return new TlsContext(
                SslContextBuilder.forClient().keyManager(new SingleKeyManager(identity)), platform, trust);
    }

    public SslHandler newHandler(ByteBufAllocator allocator) {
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
