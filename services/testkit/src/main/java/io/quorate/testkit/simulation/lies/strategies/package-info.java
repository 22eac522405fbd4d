/**
 * The liars, one class for each way in which a replica misbehaves. Each changes the messages of a production replica,
 * and signs with that replica's real keys. Start with {@code CombinedLiar.of}, which maps each kind of lie to its
 * class. It depends on core, {@code world} and {@code lies}.
 */
@NullMarked
package io.quorate.testkit.simulation.lies.strategies;

import org.jspecify.annotations.NullMarked;
