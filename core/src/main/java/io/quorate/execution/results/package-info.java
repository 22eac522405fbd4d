/**
 * The encoded results of ordered requests, and the limits on the memory that they take until clients acknowledge them.
 * Start with {@code UnacknowledgedResults}. This is replicated state, so nothing here may depend on one replica's clock
 * or heap. It depends on {@code ledger} and {@code message}, and on no other package of {@code execution}.
 */
@NullMarked
package io.quorate.execution.results;

import org.jspecify.annotations.NullMarked;
