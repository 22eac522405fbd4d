/** What a replica of the store holds and does. It is deterministic, and depends on {@code wire} and the public API. */
@NullMarked
package io.quorate.kv.state;

import org.jspecify.annotations.NullMarked;
