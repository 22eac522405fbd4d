/**
 * Services and storage that an experiment loads into its replicas, to slow them down or to time them. Start with
 * {@code InjectedDelay}. This code runs in the replicas' processes, so it depends on {@code harness} and not on the
 * experiments.
 */
@NullMarked
package io.quorate.benchmarks.experiments.instrumented;

import org.jspecify.annotations.NullMarked;
