/**
 * The subcommands that guard against and repair the loss of a cluster: {@code backup}, {@code restore}, {@code verify}
 * and {@code skip}. Start with {@code BackupCommand}. Within the command it depends on {@code cluster}, {@code
 * invocation} and {@code io}.
 */
@NullMarked
package io.quorate.cli.cluster.recovery;

import org.jspecify.annotations.NullMarked;
