/**
 * What every subcommand runs in: the global options, the cluster's directory, connections, progress reports and
 * Ctrl-C, and the helpers that the commands of several services share. Start with {@code Invocation}. Within the
 * command it depends only on {@code io}.
 */
@NullMarked
package io.quorate.cli.invocation;

import org.jspecify.annotations.NullMarked;
