/**
 * The test of {@code scripts/chaos}. It kills, pauses and partitions real replica processes, and then checks that what
 * their clients saw is linearizable. Start with {@code ChaosTrial}. It depends on {@code harness} and on the key-value
 * store's client.
 */
@NullMarked
package io.quorate.benchmarks.chaos;

import org.jspecify.annotations.NullMarked;
