/**
 * The tuples, requests and replies that the tuple space's client and replicas exchange, their bytes and their limits.
 * Start at {@link io.quorate.tuples.wire.TupleRequest}. Requests are kept in logs, so a released format never changes. This
 * package depends only on Quorate's public API.
 */
@NullMarked
package io.quorate.tuples.wire;

import org.jspecify.annotations.NullMarked;
