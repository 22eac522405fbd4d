/**
 * An established connection: framing, heartbeats, and the accounting of its buffers. Start with
 * {@code FramedConnection}. It depends on flow control and messages, and within the transport on {@code socket} and
 * {@code tls}.
 */
@NullMarked
package io.quorate.transport.connection;

import org.jspecify.annotations.NullMarked;
