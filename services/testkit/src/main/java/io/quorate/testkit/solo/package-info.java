/** The workings of {@link io.quorate.testkit.SoloCluster}. It depends on core's execution, and on no simulator. */
@NullMarked
package io.quorate.testkit.solo;

import org.jspecify.annotations.NullMarked;
