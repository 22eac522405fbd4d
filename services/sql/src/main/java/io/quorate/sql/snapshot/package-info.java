/**
 * The snapshots on which read-only transactions and long queries run, on threads of their own, while ordered execution
 * goes on. They are not replicated state, and are unrelated to a replica's checkpoints.
 *
 * <p>Start with {@code SnapshotRegistry}. This package may depend on {@code execution} and on whatever that may depend
 * on.
 */
@NullMarked
package io.quorate.sql.snapshot;

import org.jspecify.annotations.NullMarked;
