/**
 * Experiments on real replica processes, which {@code scripts/experiment} runs. Their libraries for options, JSON and
 * plots are provided by that script, so only packages that it also runs may depend on this one.
 */
@NullMarked
package io.quorate.benchmarks.experiments;

import org.jspecify.annotations.NullMarked;
