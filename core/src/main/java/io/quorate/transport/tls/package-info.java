/**
 * The TLS configuration, and the rules for which certificates are accepted. Start with {@code ClusterTrustManager}. It
 * depends on identities and membership, and within the transport only on {@code socket}.
 */
@NullMarked
package io.quorate.transport.tls;

import org.jspecify.annotations.NullMarked;
