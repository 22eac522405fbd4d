package io.quorate.cli;

import java.io.IOException;

/** What a subcommand does once its arguments are parsed. Every outcome but success is an exception. */
@FunctionalInterface
interface Action {
    void run(Invocation invocation) throws IOException, InterruptedException;
}
