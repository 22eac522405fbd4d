package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.Client;
import io.quorate.text.DecodedText;
import java.io.IOException;
import java.io.Reader;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(
        name = "shell",
        description = {
            "Run kv and tuple commands from standard input, a line each, over one session.",
            "Quote as in a POSIX shell. With --json, each command is answered by one line."
        },
        footer = "%nExample:%n  printf 'kv put a \"two words\"\\nkv get a\\n' | quorate shell --json")
final class ShellCommand implements Action {
    private static final int MAX_LINE_BYTES = 64 << 20;

    /** What a line may say. */
    @Command(
            name = "",
            subcommands = {KvCommand.class, TupleCommand.class},
            footer = "%nEnd with exit, or the end of the input.")
    static final class Line {
        @Option(names = "--help", usageHelp = true, scope = ScopeType.INHERIT, description = "Show this help.")
        boolean help;

        @Option(names = "--timeout", paramLabel = "TIME", scope = ScopeType.INHERIT, description = "For this line.")
        @Nullable
        Duration timeout;
    }

    @Override
    public void run(Invocation invocation) throws IOException {
        // A wrong directory is the shell's own failure, and connecting early makes the first command quick.
        Client unused = invocation.client();
        DecodedText in = new DecodedText(invocation.takeInput(), UTF_8);
        invocation.enterShell();
        Line said = new Line();
        Parser parser = new Parser(said);
        Duration usual = invocation.options().timeout;
        Failure.Kind firstError = null;
        while (true) {
            Failure failure = null;
            invocation.out().begin();
            try {
                String line = readLine(in);
                List<String> words = line == null ? List.of("exit") : ShellWords.split(line);
                if (words.equals(List.of("exit")) || words.equals(List.of("quit"))) {
                    break;
                }
                if (!words.isEmpty()) {
                    String[] command =
                            words.equals(List.of("help")) ? new String[] {"--help"} : words.toArray(String[]::new);
                    Action action = parser.parse(command);
                    invocation.options().timeout = said.timeout == null ? usual : said.timeout;
                    perform(action, invocation);
                }
            } catch (RuntimeException e) {
                failure = Failure.of(e);
                invocation.report(failure);
            }
            if (firstError == null && failure != null && failure.exitCode() != Failure.Kind.NOT_FOUND.exitCode) {
                firstError = failure.kind();
            }
            invocation.out().flush();
        }
        // A program that reads JSON has seen each outcome. A script has only the exit code.
        if (firstError != null && !invocation.options().json) {
            throw new Failure(firstError, "At least one command failed.");
        }
    }

    /** An unreadable file fails its own command, whereas unreadable input ends the shell. */
    private static void perform(Action action, Invocation invocation) {
        try {
            action.run(invocation);
        } catch (IOException | InterruptedException e) {
            throw Failure.of(e);
        }
    }

    /** Consumes a whole line even if it is bad, so that the next is read from its start. Gives null at the end. */
    private static @Nullable String readLine(DecodedText in) throws IOException {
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
            throw Failure.invalid("A line may have at most " + MAX_LINE_BYTES + " bytes; use `kv put KEY --file`.");
        }
        if (DecodedText.hasInvalidBytes(text)) {
            throw Failure.invalid("The line is not " + in.charset() + ".");
        }
        return text.endsWith("\r") ? text.substring(0, text.length() - 1) : text;
    }
}
