package io.quorate.cli;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns words into the action that they ask for. */
final class Parser {
    private static final Pattern DURATION = Pattern.compile("(?i)(\\d{1,9}(?:\\.\\d{1,9})?) ?(ms|s|m|h|d|)");
    private static final Duration LONGEST = Duration.ofDays(7);

    private final CommandLine root;

    Parser(Object command) {
        root = new CommandLine(command)
                .registerConverter(Duration.class, Parser::duration)
                // Picocli's own errors speak of Java's types.
                .registerConverter(long.class, text -> whole(text, Long.MIN_VALUE, Long.MAX_VALUE))
                .registerConverter(Long.class, text -> whole(text, Long.MIN_VALUE, Long.MAX_VALUE))
                .registerConverter(int.class, Parser::smallWhole)
                .registerConverter(Integer.class, Parser::smallWhole)
                // A key or value may start with @.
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
        throw Failure.invalid(
                "A command is missing.\n" + last.getUsageMessage(Ansi.OFF).stripTrailing());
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

    /** A time that may be years. It needs its unit, since a bare 7 is as likely to mean days as seconds. */
    static final class Period implements CommandLine.ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            if (text.equals("0") || text.equalsIgnoreCase("off")) {
                return Duration.ZERO;
            }
            if (text.strip().matches("[0-9.]+")) {
                throw new TypeConversionException("'" + text + "' needs a unit: ms, s, m, h or d");
            }
            return duration(text, Duration.ofDays(3650));
        }
    }

    private static int smallWhole(String text) {
        return (int) whole(text, Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    private static long whole(String text, long least, long most) {
        if (!text.strip().matches("[+-]?\\d{1,100}")) {
            throw new TypeConversionException("'" + Text.oneLine(text) + "' is not a whole number");
        }
        BigInteger number = new BigInteger(text.strip());
        if (number.compareTo(BigInteger.valueOf(least)) < 0 || number.compareTo(BigInteger.valueOf(most)) > 0) {
            throw new TypeConversionException(number + " is not within " + least + " to " + most);
        }
        return number.longValue();
    }

    static Duration duration(String text) {
        return duration(text, LONGEST);
    }

    private static Duration duration(String text, Duration longest) {
        Matcher matcher = DURATION.matcher(text.strip());
        if (!matcher.matches()) {
            throw new TypeConversionException("'" + text + "' is not a time such as 500ms, 10s, 2m or 1h");
        }
        long unitMillis = switch (matcher.group(2).toLowerCase(Locale.ROOT)) {
            case "ms" -> 1;
            case "m" -> 60_000;
            case "h" -> 3_600_000;
            case "d" -> 86_400_000;
            default -> 1000;
        };
        Duration duration = Duration.ofMillis(new BigDecimal(matcher.group(1))
                .multiply(BigDecimal.valueOf(unitMillis))
                .longValue());
        if (duration.compareTo(longest) > 0) {
            throw new TypeConversionException("'" + text + "' is longer than " + longest.toDays() + " days");
        }
        return duration;
    }

    private static String explain(ParameterException e) {
        String hint = "";
        Set<String> commands = e.getCommandLine().getSubcommands().keySet();
        if (e instanceof UnmatchedArgumentException unmatched && !unmatched.isUnknownOption() && !commands.isEmpty()) {
            // Picocli's own guess for `gte` is `delete`.
            hint = (e.getCommandLine().getCommand() instanceof SqlCommand ? " Put -e before a statement." : "")
                    + " The commands are " + String.join(", ", commands) + ".";
        } else if (e instanceof UnmatchedArgumentException unmatched
                && !unmatched.getSuggestions().isEmpty()) {
            hint = " Did you mean " + unmatched.getSuggestions().get(0) + "?";
        }
        String command = e.getCommandLine().getCommandSpec().qualifiedName().strip();
        return e.getMessage() + "." + hint + " See `" + (command + " --help").strip() + "`.";
    }
}
