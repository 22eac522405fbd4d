/**
 * The replicated state of the tuple space: spaces, tuples, loans and waiters, with their indexes and their accounting.
 * Start at {@code TupleStore}, which holds it all. {@code UndoableEdit} changes it, and {@code SameLengthTuples}
 * searches it.
 *
 * <p>All results must be deterministic, although the hash indexes differ between replicas. This package depends on the
 * tuple space's formats and value classes and on Quorate's public API, and not on {@code io.quorate.tuples.service}.
 */
@NullMarked
package io.quorate.tuples.state;

import org.jspecify.annotations.NullMarked;
