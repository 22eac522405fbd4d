/** Real replicas behind proxies that add the delays between distant sites, and the same sites in the simulator. */
@NullMarked
package io.quorate.benchmarks.wan;

import org.jspecify.annotations.NullMarked;
