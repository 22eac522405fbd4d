/** Real replica processes under kills, pauses and partitions, with what their clients saw checked afterwards. */
@NullMarked
package io.quorate.benchmarks.chaos;

import org.jspecify.annotations.NullMarked;
