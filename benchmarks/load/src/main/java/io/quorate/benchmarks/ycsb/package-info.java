/** The binding through which YCSB's own client drives the key-value store. */
@NullMarked
package io.quorate.benchmarks.ycsb;

import org.jspecify.annotations.NullMarked;
