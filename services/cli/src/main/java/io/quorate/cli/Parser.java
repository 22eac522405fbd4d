package io.quorate.cli;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Parses a command line, or a line of the shell, into the {@link Action} that it asks for. It configures picocli, and
 * adds hints to picocli's errors.
 */
final class Parser {
    private final CommandLine root;

    Parser(Object command) {
        root = new CommandLine(command)
                .registerConverter(Duration.class, new Quantities.Time())
                // These replace picocli's converters, whose errors name Java types.
                .registerConverter(long.class, new Quantities.Whole())
                .registerConverter(Long.class, new Quantities.Whole())
                .registerConverter(int.class, new Quantities.SmallWhole())
                .registerConverter(Integer.class, new Quantities.SmallWhole())
                // A key or value may start with @, which must not name a file of arguments.
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOverwrittenOptionsAllowed(true)
                .setPosixClusteredShortOptionsAllowed(false);
        CommandLine ycsb = root.getSubcommands().get("ycsb");
        if (ycsb != null) {
            ycsb.setUnmatchedOptionsArePositionalParams(true);
        }
    }

    Action parse(String... words) {
        List<CommandLine> path;
        try {
            ParseResult parsed = root.parseArgs(words);
            path = parsed.asCommandLineList();
        } catch (ParameterException e) {
            throw new Failure(Failure.Kind.INVALID, explain(e), e);
        }
        CommandLine last = path.get(path.size() - 1);
        if (path.stream().anyMatch(CommandLine::isUsageHelpRequested)) {
            return printing(last.getUsageMessage(Ansi.OFF));
        }
        if (root.isVersionHelpRequested()) {
            return printing("quorate "
                    + Objects.requireNonNullElse(
                            Parser.class.getPackage().getImplementationVersion(), "(not packaged)"));
        }
        if (last.getCommandSpec().userObject() instanceof Action action) {
            return action;
        }
        throw Failure.invalid("A command is missing.\n"
                        + last.getUsageMessage(Ansi.OFF).stripTrailing())
                .inLines();
    }

    Action helpFor(List<String> words) {
        CommandLine command = root;
        for (String word : words) {
            CommandLine below = command.getSubcommands().get(word);
            if (below == null) {
                String name = command.getCommandSpec().qualifiedName();
                throw Failure.invalid(name + " has no command '" + Text.oneLine(word) + "'"
                        + (command.getSubcommands().isEmpty()
                                ? ""
                                : ", only "
                                        + String.join(
                                                ", ", command.getSubcommands().keySet()))
                        + ".");
            }
            command = below;
        }
        return printing(command.getUsageMessage(Ansi.OFF));
    }

    private static Action printing(String text) {
        return invocation -> invocation.result(Json.ok().with("value", text.stripTrailing()), text.stripTrailing());
    }

    private static boolean runsProgram(CommandSpec command) {
        return command.positionalParameters().stream()
                .anyMatch(parameter -> parameter.paramLabel().equals("PROGRAM"));
    }

    private static String explain(ParameterException e) {
        String hint = "";
        CommandSpec spec = e.getCommandLine().getCommandSpec();
        Set<String> commands = e.getCommandLine().getSubcommands().keySet();
        if (e instanceof UnmatchedArgumentException unmatched && !unmatched.isUnknownOption() && !commands.isEmpty()) {
            // List the commands, because picocli guesses badly: for `gte` it suggests `delete`.
            hint = (e.getCommandLine().getCommand() instanceof SqlCommand ? " Put -e before a statement." : "")
                    + " The commands are " + String.join(", ", commands) + ".";
        } else if (e instanceof UnmatchedArgumentException && runsProgram(spec)) {
            hint = " If that is for the program, put -- before the program's name.";
        } else if (e instanceof MissingParameterException missing
                && missing.getMissing().get(0).isPositional()
                && spec.options().stream()
                        .anyMatch(
                                option -> option.arity().min() < option.arity().max())) {
            hint = " Put it before the options, which can take it for their value.";
        } else if (e instanceof UnmatchedArgumentException unmatched
                && !unmatched.getSuggestions().isEmpty()) {
            hint = " Did you mean " + unmatched.getSuggestions().get(0) + "?";
        }
        String command = spec.qualifiedName().strip();
        return e.getMessage() + "." + hint + " See `" + (command + " --help").strip() + "`.";
    }
}
