/**
 * The wide-area measurements of {@code scripts/wan}. Real replicas run behind proxies that add the delays between
 * distant sites, and larger groups run in the simulator. Start with {@code WanDeployment}. It depends on
 * {@code harness} and on the simulator.
 */
@NullMarked
package io.quorate.benchmarks.wan;

import org.jspecify.annotations.NullMarked;
