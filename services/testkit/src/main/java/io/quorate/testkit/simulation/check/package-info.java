/**
 * The promises that a run is held to. Each checker is told what happened and reports what is wrong to a consumer, so it
 * can be tested on a bad history without a cluster. Depends on core's messages.
 */
@NullMarked
package io.quorate.testkit.simulation.check;

import org.jspecify.annotations.NullMarked;
