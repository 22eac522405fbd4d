/**
 * Limits what the other end of a connection can make this end hold or receive. It has the pools for frames and
 * connections, the rules for dropping frames and evicting connections, pauses, and the message types that each kind of
 * connection may carry. Start with {@code FlowControl}, and then read {@code FairSharePool}.
 *
 * <p>It opens no socket, starts no thread and reads no clock, so the transport and the simulator run the same code. It
 * depends on {@code host}, {@code message}, {@code chain} and {@code crypto}.
 */
@NullMarked
package io.quorate.flowcontrol;

import org.jspecify.annotations.NullMarked;
