/**
 * TPC-C over plain JDBC, on four replicas and on one unreplicated database, which {@code scripts/tpcc} runs. Clause
 * numbers are those of the TPC-C specification. The script supplies the libraries, as for the experiments.
 */
@NullMarked
package io.quorate.benchmarks.tpcc;

import org.jspecify.annotations.NullMarked;
