package io.quorate.benchmarks.tpcc;

/** The database engines that a replica can drive. */
enum TpccEngine {
    H2,
    POSTGRESQL,
    HSQLDB
}
