/**
 * Event loops, listening sockets, name resolution and the budget of file descriptors. Nothing here knows about
 * certificates or messages. Start with {@code ListeningPort}. It depends on no other package of the transport.
 */
@NullMarked
package io.quorate.transport.socket;

import org.jspecify.annotations.NullMarked;
