/**
 * The parties that call a simulated cluster: correct clients, the administrator, and faulty clients. Start with
 * {@code SimulatedClient}, which runs the production client, and {@code RawProtocolClient}, the base of those that
 * write their own messages. It depends on {@code cluster} and on what that depends on.
 */
@NullMarked
package io.quorate.testkit.simulation.clients;

import org.jspecify.annotations.NullMarked;
