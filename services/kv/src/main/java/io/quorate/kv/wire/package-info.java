/** The bytes that the store's client and its replicas exchange, and their limits. It depends on the public API alone. */
@NullMarked
package io.quorate.kv.wire;

import org.jspecify.annotations.NullMarked;
