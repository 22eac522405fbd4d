/**
 * The subcommands that make, start, stop and inspect a cluster, and that find the service which a replica runs. Start
 * with {@code UpCommand}, and with {@code ReplicaCommand}, which is the process that it starts. Within the command it
 * depends on {@code invocation} and {@code io}.
 */
@NullMarked
package io.quorate.cli.cluster;

import org.jspecify.annotations.NullMarked;
