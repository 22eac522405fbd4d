package io.quorate.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.Set;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;

/** Reads statements from a terminal, with editing and history. A failure ends its statement, not the prompt. */
final class SqlPrompt {
    private static final Set<String> EXITS = Set.of("exit", "exit;", "quit", "quit;", "\\q");
    private static final Set<String> HELPS = Set.of("help", "help;", "\\?");
    private static final String HELP = """
            End a statement with a semicolon. BEGIN opens a transaction, until COMMIT or ROLLBACK.
            SHOW TABLES, SHOW COLUMNS FROM name and SHOW SEQUENCES list the schema.
            Ctrl-C cancels a statement, Ctrl-R searches the history, and exit or Ctrl-D leaves.""";

    private final Invocation invocation;
    private final SqlStatementRunner runner;

    /** Keeps the editor open until a statement is complete, so that it is edited and remembered as a whole. */
    private static final class WholeStatements extends DefaultParser {
        @Override
        public ParsedLine parse(String text, int cursor, ParseContext context) {
            if (context == ParseContext.ACCEPT_LINE
                    && !isWord(text, EXITS)
                    && !isWord(text, HELPS)
                    && split(text).isInsideStatement()) {
                throw new EOFError(-1, -1, "The statement has no semicolon yet.");
            }
            return super.parse(text, cursor, context);
        }
    }

    SqlPrompt(Invocation invocation, SqlStatementRunner runner) {
        this.invocation = invocation;
        this.runner = runner;
    }

    void run(Path history) throws IOException {
        try (Terminal terminal =
                TerminalBuilder.builder().encoding(UTF_8).dumb(true).build()) {
            terminal.handle(Terminal.Signal.INT, signal -> runner.interrupt());
            LineReader reader = LineReaderBuilder.builder()
                    .terminal(terminal)
                    .parser(new WholeStatements())
                    .variable(LineReader.SECONDARY_PROMPT_PATTERN, "  -> ")
                    .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                    .option(LineReader.Option.INSERT_TAB, true)
                    .build();
            keepHistory(reader, history);
            invocation.note("Type help for help.");
            for (String text = read(reader); text != null && !isWord(text, EXITS); text = read(reader)) {
                perform(text);
            }
        }
        if (runner.isInTransaction()) {
            invocation.note("The open transaction was rolled back.");
        }
    }

    private @Nullable String read(LineReader reader) {
        try {
            return reader.readLine(runner.isInTransaction() ? "sql*> " : "sql> ");
        } catch (UserInterruptException e) {
            return "";
        } catch (EndOfFileException e) {
            return null;
        }
    }

    private void perform(String text) throws IOException {
        if (isWord(text, HELPS)) {
            invocation.note(HELP);
            return;
        }
        try {
            SqlSplitter statements = split(text);
            for (var statement = statements.poll(); statement != null; statement = statements.poll()) {
                runner.run(statement);
            }
        } catch (CommandFailure failure) {
            invocation.report(failure);
        }
    }

    /** Saves the history in a file. A new file is readable only by its owner, because statements contain data. */
    private void keepHistory(LineReader reader, Path file) {
        try {
            if (!Files.exists(file)
                    && file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.createFile(
                        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            }
            reader.setVariable(LineReader.HISTORY_FILE, file);
        } catch (IOException e) {
            invocation.note("The history will not be kept, because " + file + " cannot be made.");
        }
    }

    private static SqlSplitter split(String text) {
        SqlSplitter splitter = new SqlSplitter();
        (text + "\n").chars().forEach(next -> splitter.add((char) next));
        return splitter;
    }

    private static boolean isWord(String text, Set<String> words) {
        return words.contains(text.strip().toLowerCase(Locale.ROOT));
    }
}
