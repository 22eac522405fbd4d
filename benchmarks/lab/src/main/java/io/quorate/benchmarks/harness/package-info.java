/**
 * What the experiments on real processes share: a temporary cluster, a clock, readers of logs, sockets for proxies, and
 * simple statistics. Start with {@code ProcessCluster}. It depends on Quorate and the load generators, and on no
 * experiment.
 */
@NullMarked
package io.quorate.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
