/**
 * The TPC-C benchmark of {@code scripts/tpcc}, over plain JDBC, on four replicas and on one unreplicated database. This
 * package starts the databases, measures them and checks their consistency. Start with {@code TpccMeasurement}. It
 * depends on {@code data}, {@code transactions}, {@code harness} and the test kit's PostgreSQL server. Clause numbers
 * are those of the TPC-C specification.
 */
@NullMarked
package io.quorate.benchmarks.tpcc;

import org.jspecify.annotations.NullMarked;
