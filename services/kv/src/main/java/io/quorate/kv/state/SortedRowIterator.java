package io.quorate.kv.state;

import org.jspecify.annotations.Nullable;

/** Iterates over rows in the order of their keys, ascending or descending. */
interface SortedRowIterator {
    /** Returns the next row, or null at the end. It must not be called again after that. */
    byte @Nullable [] next();
}
