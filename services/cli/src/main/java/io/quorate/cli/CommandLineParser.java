package io.quorate.cli;

import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.io.ArgumentConverters;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.TerminalText;
import io.quorate.cli.sql.SqlCommand;
import java.nio.charset.Charset;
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
 * Parses a command line, or a line of the shell, into the {@link CommandAction} that it asks for. It configures picocli, and
 * adds hints to picocli's errors.
 */
public final class CommandLineParser {
    private final CommandLine root;

    public CommandLineParser(Object command) {
        root = new CommandLine(command)
                .registerConverter(Duration.class, new ArgumentConverters.ShortDuration())
                // These replace picocli's converters, whose errors name Java types.
                .registerConverter(long.class, new ArgumentConverters.LongNumber())
                .registerConverter(Long.class, new ArgumentConverters.LongNumber())
                .registerConverter(int.class, new ArgumentConverters.IntNumber())
                .registerConverter(Integer.class, new ArgumentConverters.IntNumber())
                .registerConverter(Charset.class, new ArgumentConverters.Encoding())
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

    public CommandAction parse(String... words) {
        List<CommandLine> path;
        try {
            ParseResult parsed = root.parseArgs(words);
            path = parsed.asCommandLineList();
        } catch (ParameterException e) {
            throw new CommandFailure(CommandFailure.Kind.INVALID, explain(e), e);
        }
        CommandLine last = path.get(path.size() - 1);
        if (path.stream().anyMatch(CommandLine::isUsageHelpRequested)) {
            return printing(last.getUsageMessage(Ansi.OFF));
        }
        if (root.isVersionHelpRequested()) {
            return printing("quorate "
                    + Objects.requireNonNullElse(
                            CommandLineParser.class.getPackage().getImplementationVersion(), "(not packaged)"));
        }
        if (last.getCommandSpec().userObject() instanceof CommandAction action) {
            return action;
        }
        throw CommandFailure.invalid("A command is missing.\n"
                        + last.getUsageMessage(Ansi.OFF).stripTrailing())
                .keepingLineBreaks();
    }

    CommandAction helpFor(List<String> words) {
        CommandLine command = root;
        for (String word : words) {
            CommandLine below = command.getSubcommands().get(word);
            if (below == null) {
                String name = command.getCommandSpec().qualifiedName();
                throw CommandFailure.invalid(name + " has no command '" + TerminalText.oneLine(word) + "'"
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

    private static CommandAction printing(String text) {
        return invocation ->
                invocation.result(JsonObject.ok().with("value", text.stripTrailing()), text.stripTrailing());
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
