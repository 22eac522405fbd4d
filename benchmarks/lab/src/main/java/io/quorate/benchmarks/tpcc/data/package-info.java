/**
 * The TPC-C tables, their initial data and random values, and the JDBC helpers that read and write them. Start with
 * {@code TpccLoader}. It depends on JDBC alone. Clause numbers are those of the TPC-C specification.
 */
@NullMarked
package io.quorate.benchmarks.tpcc.data;

import org.jspecify.annotations.NullMarked;
