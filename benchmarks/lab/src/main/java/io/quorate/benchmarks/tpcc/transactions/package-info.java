/**
 * The five TPC-C transactions, and the terminals that run them. Start with {@code TpccTerminal}, and see
 * {@code TpccTransaction} for the order of locks. It depends on {@code data}. Clause numbers are those of the TPC-C
 * specification.
 */
@NullMarked
package io.quorate.benchmarks.tpcc.transactions;

import org.jspecify.annotations.NullMarked;
