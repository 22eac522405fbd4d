/**
 * The subcommands that issue, renew and revoke keys and certificates. Start with {@code ClientCommand}. It depends on
 * {@code invocation} and {@code io}, and on {@code kv}, {@code tuples} and {@code sql} for the rights that a new
 * client is given.
 */
@NullMarked
package io.quorate.cli.cluster.identities;

import org.jspecify.annotations.NullMarked;
