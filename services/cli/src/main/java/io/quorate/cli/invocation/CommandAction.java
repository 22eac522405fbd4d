package io.quorate.cli.invocation;

import java.io.IOException;

/**
 * What a subcommand does once its arguments are parsed. Returning means success. Every other outcome, even a missing
 * key, is an exception, which {@link Invocation} turns into a message and an exit code.
 */
@FunctionalInterface
public interface CommandAction {
    void run(Invocation invocation) throws IOException, InterruptedException;
}
