/** Loads that measure a whole cluster, and the service that they run against. It depends on the public API alone. */
@NullMarked
package io.quorate.benchmarks;

import org.jspecify.annotations.NullMarked;
