/**
 * The real replica: its threads, port, storage and HTTP server, and how it starts, stops and restarts. Start with
 * {@code RunningReplica}.
 *
 * <p>Of the runtime's packages it depends only on {@code directory} and {@code support}. The replica's protocol itself
 * is in {@code io.quorate.node}.
 */
@NullMarked
package io.quorate.runtime.replica;

import org.jspecify.annotations.NullMarked;
