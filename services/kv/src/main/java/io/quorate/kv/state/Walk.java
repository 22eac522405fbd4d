package io.quorate.kv.state;

import org.jspecify.annotations.Nullable;

/** Rows in the order of their keys. */
interface Walk {
    /** Gives null at the end, and is not to be called after that. */
    byte @Nullable [] next();
}
