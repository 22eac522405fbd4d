/**
 * SOFAJRaft with a service that does no work, tuned to be as fast as it can be with a synced log, for
 * {@code scripts/compare}. Start with {@code RaftGroup}. It depends on JRaft, and on the {@code speed} and
 * {@code harness} packages.
 */
@NullMarked
package io.quorate.benchmarks.jraft;

import org.jspecify.annotations.NullMarked;
