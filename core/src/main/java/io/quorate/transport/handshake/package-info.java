/**
 * Takes a new connection through the TLS handshake and the hello, and limits the processor time that unauthenticated
 * connections can use. Start with {@code HandshakeHandler}. Within the transport it depends on {@code socket},
 * {@code tls} and {@code connection}.
 */
@NullMarked
package io.quorate.transport.handshake;

import org.jspecify.annotations.NullMarked;
