/**
 * Messages over Netty and mutual TLS 1.3. It knows who is at the other end of a connection, and nothing of what the
 * messages mean. Depends on flow, host, identity, settings and what those depend on.
 */
@NullMarked
package io.quorate.transport;

import org.jspecify.annotations.NullMarked;
