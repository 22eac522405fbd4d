/**
 * The experiments that {@code scripts/experiment} runs on real replica processes, such as checkpoints, recovery and
 * membership changes under load. Start with {@code ExperimentCommand}, which maps each name to its class. It depends on
 * {@code harness}, {@code faulty} and {@code instrumented}.
 */
@NullMarked
package io.quorate.benchmarks.experiments;

import org.jspecify.annotations.NullMarked;
