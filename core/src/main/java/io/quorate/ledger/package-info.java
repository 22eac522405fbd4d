/**
 * The replicated state that follows from the decided batches without running the service: views, sessions, admitted
 * clients, agreed time and the agreed heap. Start with {@code Ledger}, and see {@code BatchRules} for what a batch may
 * contain. Ordering and execution each keep a copy, since execution may lag. It depends on {@code protocol},
 * {@code message}, {@code membership} and {@code accounting}, and on neither of those two stages.
 */
@NullMarked
package io.quorate.ledger;

import org.jspecify.annotations.NullMarked;
