/**
 * The command line of {@code scripts/simulate}, which runs many seeds or tests the mutants. Start with
 * {@code SimulateCommand}. It may depend on every part of the simulator, and no other part depends on it.
 */
@NullMarked
package io.quorate.testkit.simulation.command;

import org.jspecify.annotations.NullMarked;
