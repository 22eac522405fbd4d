/**
 * The subcommands that change which replicas a cluster has. {@code MemberCommand} makes a single change, and {@code
 * FleetCommand} also starts and stops the replicas that it concerns. Within the command it depends on {@code cluster},
 * {@code invocation} and {@code io}.
 */
@NullMarked
package io.quorate.cli.cluster.members;

import org.jspecify.annotations.NullMarked;
