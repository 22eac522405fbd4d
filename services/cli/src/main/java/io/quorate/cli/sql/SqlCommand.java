package io.quorate.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.GlobalOptions;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.TerminalDetector;
import io.quorate.jdbc.QuorateDataSource;
import io.quorate.text.DecodedText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * {@code quorate sql}: runs statements from arguments, files, a pipe or a prompt, over one JDBC connection. A script is
 * run while it is read, so it may have any length. Regular files are first read through once, so that a wrong encoding
 * runs nothing. A script that ends inside a transaction is an error, since its work
 * was rolled back.
 */
@Command(
        name = "sql",
        description = {
            "Run SQL: statements, a script, or what is typed at a prompt or piped in.",
            "Each statement commits by itself unless it is between BEGIN and COMMIT. A script stops at its first error."
        },
        subcommands = {SqlAccessCommand.class, SqlQuotaCommand.class},
        footer = "%nExample:%n  quorate up --service sql%n  quorate sql -e 'CREATE TABLE t (id INT PRIMARY KEY)'%n"
                + "  quorate sql -f data.sql%n  quorate sql --csv -e 'SELECT * FROM t'")
public final class SqlCommand implements CommandAction {
    @Option(
            names = {"-e", "--execute"},
            paramLabel = "SQL",
            description = "Statements, separated by semicolons. May be repeated.")
    List<String> texts = new ArrayList<>();

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "A script; - is standard input. May be repeated.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "Of a script without a byte order mark. Default: UTF-8.")
    Charset encoding = UTF_8;

    @Option(names = "--csv", description = "Print rows as CSV with a header. A null is an empty field without quotes.")
    boolean csv;

    @Option(names = "--spreadsheet", description = "As --csv, marking text that a spreadsheet would run as a formula.")
    boolean spreadsheet;

    @Option(
            names = "--history",
            paramLabel = "FILE",
            description = "The prompt's history. Default: ~/.quorate_sql_history.")
    Path history = Path.of(System.getProperty("user.home"), ".quorate_sql_history");

    @Override
    public void run(Invocation invocation) throws IOException {
        SqlResultPrinter.Form form = form(invocation.options());
        if (!texts.isEmpty() && !files.isEmpty()) {
            throw CommandFailure.invalid("Give -e or -f, not both.");
        }
        for (Path file : files) {
            if (!file.toString().equals("-") && !Files.exists(file)) {
                throw CommandFailure.invalid("There is no such file: " + file);
            }
            if (!file.toString().equals("-") && Files.isDirectory(file)) {
                throw CommandFailure.invalid(file + " is a directory, not a file.");
            }
        }
        for (Path file : files) {
            if (!file.toString().equals("-") && Files.isRegularFile(file)) {
                check(file);
            }
        }
        try (Connection connection = connect(invocation)) {
            SqlStatementRunner runner = new SqlStatementRunner(connection, invocation.out(), form);
            if (texts.isEmpty() && files.isEmpty() && TerminalDetector.isTerminal()) {
                new SqlPrompt(invocation, runner).run(history);
            } else {
                runScripts(invocation, runner);
            }
        } catch (SQLException e) {
            throw SqlExceptionMapper.of(e);
        }
    }

    private void runScripts(Invocation invocation, SqlStatementRunner runner) throws IOException {
        for (String text : texts) {
            runScript(new DecodedText(new ByteArrayInputStream(text.getBytes(UTF_8)), UTF_8), null, runner);
        }
        for (Path file : texts.isEmpty() && files.isEmpty() ? List.of(Path.of("-")) : files) {
            try (InputStream in = invocation.open(file)) {
                runScript(
                        new DecodedText(in, encoding),
                        file.toString().equals("-") ? "the input" : file.toString(),
                        runner);
            }
        }
        if (runner.isInTransaction()) {
            throw CommandFailure.invalid(
                    "A transaction was still open at the end, and was rolled back. End it with COMMIT.");
        }
    }

    /** Reads a regular file to its end without running it, so that the user can correct it and run all of it again. */
    private void check(Path file) throws IOException {
        try (SeekableByteChannel channel = Files.newByteChannel(file)) {
            long start = channel.position();
            SqlScriptReader script =
                    new SqlScriptReader(new DecodedText(Channels.newInputStream(channel), encoding), file.toString());
            while (script.next() != null) {
                // Reading a statement checks it.
            }
            // On macOS, all who open /dev/stdin share one position.
            channel.position(start);
        } catch (CommandFailure e) {
            throw e.prefixedWith("Nothing was run.");
        }
    }

    private static void runScript(DecodedText text, @Nullable String name, SqlStatementRunner runner)
            throws IOException {
        SqlScriptReader script = new SqlScriptReader(text, name);
        for (SqlSplitter.Statement statement; (statement = next(script, runner)) != null; ) {
            try {
                runner.run(statement);
            } catch (CommandFailure | IllegalArgumentException e) {
                throw script.locate(e, statement);
            }
        }
    }

    /** A failure to read says what has run, because its advice would otherwise lead the user to run that again. */
    private static SqlSplitter.@Nullable Statement next(SqlScriptReader script, SqlStatementRunner runner)
            throws IOException {
        try {
            return script.next();
        } catch (CommandFailure e) {
            if (!runner.hasRun()) {
                throw e.prefixedWith("Nothing was run.");
            }
            throw e.prefixedWith(
                    runner.isInTransaction()
                            ? "The earlier statements have run, but the open transaction was rolled back."
                            : "The earlier statements have run, so do not repeat them.");
        }
    }

    private SqlResultPrinter.Form form(GlobalOptions options) {
        if (options.json && (csv || spreadsheet)) {
            throw CommandFailure.invalid("Give --csv or --json, not both.");
        }
        if (options.json) {
            return SqlResultPrinter.Form.JSON;
        }
        return spreadsheet
                ? SqlResultPrinter.Form.SPREADSHEET
                : csv ? SqlResultPrinter.Form.CSV : SqlResultPrinter.Form.TABLE;
    }

    /**
     * Opens a connection whose limit on a transaction's size is the highest that any cluster allows, so that only this
     * cluster's own limit applies.
     */
    private static Connection connect(Invocation invocation) throws SQLException {
        QuorateDataSource source = new QuorateDataSource(invocation.client());
        source.setUrl("jdbc:quorate:?timeoutMillis="
                + invocation.options().timeout.toMillis() + "&maxTransactionBytes=" + (256 << 20));
        return source.getConnection();
    }
}
