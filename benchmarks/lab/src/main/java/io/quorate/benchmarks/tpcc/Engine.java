package io.quorate.benchmarks.tpcc;

/** The database engines that a replica can drive. */
enum Engine {
    H2,
    POSTGRESQL,
    HSQLDB
}
