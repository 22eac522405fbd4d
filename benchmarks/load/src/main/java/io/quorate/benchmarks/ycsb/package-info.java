/**
 * The binding through which YCSB's own client drives the key-value store. Start with {@code QuorateBinding}. It depends
 * on YCSB, the public API and the store's client.
 */
@NullMarked
package io.quorate.benchmarks.ycsb;

import org.jspecify.annotations.NullMarked;
