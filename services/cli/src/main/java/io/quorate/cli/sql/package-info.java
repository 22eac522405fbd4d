/**
 * {@code quorate sql}, which runs scripts and a prompt through the JDBC driver, and its subcommands for the
 * administrator. Start with {@code SqlCommand}. It depends on the driver, the SQL service's API, {@code invocation}
 * and {@code io}.
 */
@NullMarked
package io.quorate.cli.sql;

import org.jspecify.annotations.NullMarked;
