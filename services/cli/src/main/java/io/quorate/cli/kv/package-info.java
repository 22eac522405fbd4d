/**
 * The subcommands of {@code quorate kv}, and the readers of the files that it imports. Start with {@code KvCommand},
 * which lists them. It depends on the key-value store's client, {@code invocation} and {@code io}.
 */
@NullMarked
package io.quorate.cli.kv;

import org.jspecify.annotations.NullMarked;
