/**
 * The service that simulated replicas run, and the adapters that let it carry a user's service for
 * {@code ServiceCheck}. Start with {@code HashService} and {@code CallSpec}. It depends on core, {@code world},
 * {@code check} and the {@code solo} package, and knows nothing of the simulated replicas.
 */
@NullMarked
package io.quorate.testkit.simulation.service;

import org.jspecify.annotations.NullMarked;
