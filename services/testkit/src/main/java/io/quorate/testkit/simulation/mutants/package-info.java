/** Bugs to plant in a scratch copy of core and durability, which show that the checkers bite. */
@NullMarked
package io.quorate.testkit.simulation.mutants;

import org.jspecify.annotations.NullMarked;
