package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.Client;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.ShellWords;
import io.quorate.cli.kv.KvCommand;
import io.quorate.cli.tuples.TupleCommand;
import io.quorate.text.DecodedText;
import java.io.IOException;
import java.io.Reader;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/**
 * {@code quorate shell}: runs one {@code kv} or {@code tuple} command for each line of standard input, over a single
 * session. A script or a program in another language then need not start a JVM and connect for each call. A command
 * that fails does not end the shell.
 */
@Command(
        name = "shell",
        description = {
            "Run kv and tuple commands from standard input, a line each, over one session.",
            "Quote as in a POSIX shell. With --json, each command is answered by one line."
        },
        footer = "%nExample:%n  printf 'kv put a \"two words\"\\nkv get a\\n' | quorate shell --json")
final class ShellCommand implements CommandAction {
    private static final int MAX_LINE_BYTES = 64 << 20;

    /** The picocli root for one line, with the commands and options that a line may have. */
    @Command(
            name = "",
            subcommands = {KvCommand.class, TupleCommand.class},
            footer = "%nEnd with exit, or the end of the input.")
    static final class LineGrammar {
        @Option(names = "--help", usageHelp = true, scope = ScopeType.INHERIT, description = "Show this help.")
        boolean help;

        @Option(names = "--timeout", paramLabel = "TIME", scope = ScopeType.INHERIT, description = "For this line.")
        @Nullable
        Duration timeout;
    }

    @Override
    public void run(Invocation invocation) throws IOException {
        // Connect now, so that a wrong directory fails the shell itself and the first command does not wait.
        Client unused = invocation.client();
        DecodedText in = new DecodedText(invocation.takeInput(), UTF_8);
        invocation.enterShell();
        LineGrammar said = new LineGrammar();
        CommandLineParser parser = new CommandLineParser(said);
        Duration usual = invocation.options().timeout;
        CommandFailure.Kind firstError = null;
        for (long number = 1; ; number++) {
            CommandFailure failure = null;
            invocation.out().begin();
            try {
                String line = readLine(in, number);
                List<String> words = line == null ? List.of("exit") : ShellWords.split(line);
                if (words.equals(List.of("exit")) || words.equals(List.of("quit"))) {
                    break;
                }
                if (!words.isEmpty()) {
                    String[] command =
                            words.equals(List.of("help")) ? new String[] {"--help"} : words.toArray(String[]::new);
                    CommandAction action = parser.parse(command);
                    invocation.options().timeout = said.timeout == null ? usual : said.timeout;
                    perform(action, invocation);
                }
            } catch (RuntimeException e) {
                failure = CommandFailure.of(e);
                invocation.report(failure);
            }
            if (firstError == null && failure != null && failure.exitCode() != CommandFailure.Kind.NOT_FOUND.exitCode) {
                firstError = failure.kind();
            }
            invocation.out().flush();
        }
        // With --json, the caller has seen each outcome. Without it, only the exit code can tell that a line failed.
        if (firstError != null && !invocation.options().json) {
            throw new CommandFailure(firstError, "At least one command failed.");
        }
    }

    /**
     * Runs one line. Its {@link IOException} becomes that line's failure, because only an error in reading the shell's
     * own input may end the shell.
     */
    private static void perform(CommandAction action, Invocation invocation) {
        try {
            action.run(invocation);
        } catch (IOException | InterruptedException e) {
            throw CommandFailure.of(e);
        }
    }

    /**
     * Returns the next line, or null at the end. A line that is too long or badly encoded is consumed to its end before
     * it is refused, so that its remainder is not run as a command.
     */
    private static @Nullable String readLine(DecodedText in, long number) throws IOException {
        Reader reader = in.reader();
        StringBuilder line = new StringBuilder();
        int c = reader.read();
        if (c < 0) {
            return null;
        }
        for (; c >= 0 && c != '\n'; c = reader.read()) {
            if (line.length() <= MAX_LINE_BYTES) {
                line.append((char) c);
            }
        }
        String text = line.toString();
        if (text.getBytes(UTF_8).length > MAX_LINE_BYTES) {
            throw CommandFailure.invalid("Line " + number + ": A line may have at most " + MAX_LINE_BYTES
                    + " bytes; use `kv put KEY --file`.");
        }
        if (DecodedText.hasInvalidBytes(text)) {
            throw CommandFailure.invalid("Line " + number + " is not " + in.charset() + ".");
        }
        return text.endsWith("\r") ? text.substring(0, text.length() - 1) : text;
    }
}
