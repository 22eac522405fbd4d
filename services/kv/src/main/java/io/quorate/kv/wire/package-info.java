/**
 * The requests and replies that the store's client and replicas exchange, their bytes and their limits. Start at
 * {@link io.quorate.kv.wire.KvRequest}. Requests are kept in logs, so a released format never changes. This package
 * depends only on Quorate's public API.
 */
@NullMarked
package io.quorate.kv.wire;

import org.jspecify.annotations.NullMarked;
