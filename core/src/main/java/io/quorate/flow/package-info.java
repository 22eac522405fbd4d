/**
 * What the other end of a connection may make this end hold and hear: the pools for frames and connections, the rule
 * by which frames are dropped, pauses, and the messages that each kind of connection carries. It opens no socket,
 * starts no thread and reads no clock, so the transport and the simulator run the same code. Depends on host, message
 * and chain.
 */
@NullMarked
package io.quorate.flow;

import org.jspecify.annotations.NullMarked;
