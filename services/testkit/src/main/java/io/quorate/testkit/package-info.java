/**
 * Tools for testing a service of your own. Start with {@code SoloCluster}, which runs one copy without threads or
 * files. {@code ServiceCheck} looks for nondeterminism and broken snapshots, and {@code LocalCluster} runs real
 * replicas inside one JVM. This is the only exported package of the test kit, and the others implement it or test
 * Quorate itself.
 */
@NullMarked
package io.quorate.testkit;

import org.jspecify.annotations.NullMarked;
