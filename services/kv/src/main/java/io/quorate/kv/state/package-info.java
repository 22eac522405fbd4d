/**
 * The replicated state of the key-value store, and what each request does to it. Start at
 * {@link io.quorate.kv.state.KvStateMachine}, which dispatches requests, and then read {@link io.quorate.kv.state.RevisionedTable}, which
 * holds the keys.
 *
 * <p>All code here must be deterministic: it reads no clock and starts no thread. It depends only on
 * {@code io.quorate.kv.wire} and Quorate's public API.
 */
@NullMarked
package io.quorate.kv.state;

import org.jspecify.annotations.NullMarked;
