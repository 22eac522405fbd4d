/**
 * A replica's execution stage, which runs decided batches on the service. Start with {@code Execution}, which decides
 * what to do next, and {@code EarlyExecution}, which runs one batch before its decision.
 *
 * <p>The subpackages depend only on those listed before them: {@code results} keeps encoded results, {@code service}
 * calls the user's service, {@code state} combines both into the replicated state machine, {@code replies} answers
 * clients, and {@code recovery} checkpoints and restores the state.
 *
 * <p>All of it is deterministic, and reaches the clock, network and storage only through {@code host}. It also depends
 * on the API, {@code ledger}, {@code accounting} and {@code catchup}, and never on {@code ordering}.
 */
@NullMarked
package io.quorate.execution;

import org.jspecify.annotations.NullMarked;
