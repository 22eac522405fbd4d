/**
 * The subcommands of {@code quorate tuple}, and the JSON form of tuples. Start with {@code TupleCommand}. It depends
 * on the tuple space's client, {@code invocation} and {@code io}.
 */
@NullMarked
package io.quorate.cli.tuples;

import org.jspecify.annotations.NullMarked;
