/**
 * Experiments on real replica processes, which {@code scripts/experiment} runs. Their libraries for options, JSON and
 * plots are provided by that script, so nothing outside this package may depend on it.
 */
@NullMarked
package io.quorate.benchmarks.experiments;

import org.jspecify.annotations.NullMarked;
