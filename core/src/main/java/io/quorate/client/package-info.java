/**
 * A client's side of the protocol: sessions, bundles, unordered reads, and how many matching replies make a result.
 * Start with {@code ClientNode}. It is deterministic and for one thread, and its owner supplies the clock, randomness
 * and connections. It depends on {@code message}, {@code membership}, {@code ledger} and {@code host}, and never on the
 * transport.
 */
@NullMarked
package io.quorate.client;

import org.jspecify.annotations.NullMarked;
