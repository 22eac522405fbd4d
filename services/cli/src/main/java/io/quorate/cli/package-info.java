/**
 * The {@code quorate} command: its entry point, the parser, and the few subcommands that concern the command line
 * itself. Start with {@code Main}, and then with {@code QuorateCommand}, which lists every subcommand.
 *
 * <p>Each subcommand is a class that picocli fills from the arguments, in the subpackage of its subject. The command
 * uses the library through its public API and a few small utility packages. No subpackage depends on this one.
 */
@NullMarked
package io.quorate.cli;

import org.jspecify.annotations.NullMarked;
