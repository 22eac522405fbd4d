/** Time, threads, sockets and signatures, each replaced by something that a seed decides. Depends on core's messages. */
@NullMarked
package io.quorate.testkit.simulation.world;

import org.jspecify.annotations.NullMarked;
