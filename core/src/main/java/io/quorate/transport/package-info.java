/**
 * Carries messages between replicas and clients, over Netty and mutual TLS 1.3. It establishes who is at the other end
 * of a connection, and does not interpret the messages. Start with {@code ReplicaTransport} or {@code ClientTransport}.
 * This package dials, accepts and keeps the connections, and also has the small HTTP server for monitoring.
 *
 * <p>It depends on its subpackages, and on flow control, identities, settings, messages and the host's interfaces. It
 * never depends on ordering or execution.
 */
@NullMarked
package io.quorate.transport;

import org.jspecify.annotations.NullMarked;
