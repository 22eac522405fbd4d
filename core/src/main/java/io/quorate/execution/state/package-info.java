/**
 * The replicated state machine: how one batch changes the service and the library's own state, and how the two are
 * saved and restored. Start with {@code ReplicatedStateMachine}. It depends on {@code ledger},
 * {@code execution.service} and {@code execution.results}, and uses no network, clock or file.
 */
@NullMarked
package io.quorate.execution.state;

import org.jspecify.annotations.NullMarked;
