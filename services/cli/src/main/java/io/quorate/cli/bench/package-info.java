/**
 * The subcommands that measure a running cluster, {@code bench} and {@code ycsb}. They parse options and print
 * results; the load itself comes from the benchmarks' module. Within the command it depends on {@code invocation} and
 * {@code io}.
 */
@NullMarked
package io.quorate.cli.bench;

import org.jspecify.annotations.NullMarked;
