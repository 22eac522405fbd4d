package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.cli.cluster.ReplicaCommand;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.LogConfigurator;
import io.quorate.cli.io.ResultOutput;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;

/**
 * The entry point of the {@code quorate} command. It parses the arguments into an {@link CommandAction}, runs that, and exits
 * with the resulting code.
 */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
        // System.out swallows write errors, so a full disk would look like success.
        OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16);
        System.exit(run(args, System.in, out, System.err));
    }

    /** Runs one command line on these streams, and returns its exit code. */
    static int run(String[] args, InputStream in, OutputStream out, PrintStream err) {
        try (Invocation invocation = new Invocation(in, new ResultOutput(out), err)) {
            if (args.length == 2 && args[0].equals("replica") && !args[1].startsWith("-")) {
                // This is how `up` starts each replica, and the parser would add a quarter of a second to every one.
                return invocation.perform(ReplicaCommand.of(args[1]));
            }
            return invocation.perform(ignored -> {
                requireUtf8(args);
                CommandAction action = new CommandLineParser(new QuorateCommand(invocation.options())).parse(args);
                if (invocation.options().verbose) {
                    LogConfigurator.showProgress(true);
                }
                action.run(invocation);
            });
        }
    }

    /**
     * Refuses an argument that the JVM could not decode. It has replaced the invalid bytes with U+FFFD, so the command
     * would store something other than what the user gave.
     */
    private static void requireUtf8(String[] args) {
        for (int i = 0; i < args.length; i++) {
            if (args[i].indexOf('\uFFFD') >= 0) {
                throw CommandFailure.invalid(
                        "Argument " + (i + 1) + " is not valid UTF-8. Give such bytes in a file, to "
                                + "`kv put KEY --file FILE` or `kv import FILE`.");
            }
        }
    }
}
