/**
 * A sorted key-value store. Replicas run {@link io.quorate.kv.KeyValueStore}, and applications call it through {@link
 * io.quorate.kv.KeyValueClient}. It depends on the public API alone.
 */
@NullMarked
package io.quorate.kv;

import org.jspecify.annotations.NullMarked;
