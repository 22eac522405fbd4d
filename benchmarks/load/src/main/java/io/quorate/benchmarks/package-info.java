/**
 * The load generators behind {@code quorate bench}, and the echo service that they run against. Start with
 * {@code ClosedLoop} and {@code OpenLoop}. Of Quorate, it depends on the public API alone.
 */
@NullMarked
package io.quorate.benchmarks;

import org.jspecify.annotations.NullMarked;
