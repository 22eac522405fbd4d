/**
 * Running decided batches on the service: replies, reads, checkpoints, and getting back a state that is lost or wrong.
 * Deterministic, for one thread. Depends on the API, ledger, catchup and host.
 */
@NullMarked
package io.quorate.execution;

import org.jspecify.annotations.NullMarked;
