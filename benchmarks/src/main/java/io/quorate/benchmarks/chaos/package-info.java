/** Real replica processes under kills, pauses and partitions, with what their clients saw checked afterwards. */
package io.quorate.benchmarks.chaos;
