package io.quorate.cli.invocation;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.ResultOutput;
import io.quorate.cli.io.TerminalText;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.kv.KeyValueClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a subcommand gets from one run of {@code quorate}: the global options, the standard streams, and
 * connections to the cluster. The shared client connects on first use and is closed with the invocation. All the lines
 * of a {@code quorate shell} share one invocation.
 *
 * <p>Results go to standard output, and notes and errors to standard error, so that a script can rely on the output.
 * The methods that print results, notes and errors escape characters that could control a terminal.
 */
public final class Invocation implements AutoCloseable {
    /** The start of each error message, by which {@code up} finds the error in a replica's log. */
    public static final String ERROR_PREFIX = LocalReplica.ERROR_PREFIX;

    private final GlobalOptions options = new GlobalOptions();
    private @Nullable InputStream in;
    private final ResultOutput out;
    private final PrintStream err;
    private @Nullable Client client;
    private boolean shell;

    public Invocation(InputStream in, ResultOutput out, PrintStream err) {
        this.in = in;
        this.out = out;
        this.err = err;
    }

    public GlobalOptions options() {
        return options;
    }

    public void enterShell() {
        shell = true;
    }

    /**
     * Whether the command is one line of {@code quorate shell}. It must then end by itself and give exactly one result.
     */
    public boolean isShell() {
        return shell;
    }

    /**
     * Returns standard input to the first caller, and fails for a second, such as a line of a shell that names
     * {@code -}.
     */
    public InputStream takeInput() {
        InputStream taken = in;
        if (taken == null) {
            throw CommandFailure.invalid("Standard input holds the shell's commands; name a file instead.");
        }
        in = null;
        return taken;
    }

    /** Opens a file that the user named, where {@code -} is standard input. */
    public InputStream open(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw CommandFailure.invalid(file + " is a directory, not a file.");
        }
        return file.toString().equals("-") ? takeInput() : Files.newInputStream(file);
    }

    public ResultOutput out() {
        return out;
    }

    /** Prints a remark on standard error. */
    public void note(String text) {
        err.println(TerminalText.lines(text));
    }

    /** Overwrites the last line of standard error, for a progress bar. */
    void redraw(String text) {
        err.print('\r' + text);
        err.flush();
    }

    /** Prints a result that is a number. */
    public void result(long number) throws IOException {
        result(JsonObject.ok().with("value", number), Long.toString(number));
    }

    /** Prints a result in the form that the user asked for. Empty text prints nothing. */
    public void result(JsonObject json, String text) throws IOException {
        if (options.json) {
            out.json(json);
        } else if (!text.isEmpty()) {
            out.line(TerminalText.lines(text));
        }
    }

    public Client client() {
        if (client == null) {
            client = connect(options.clientDirectory());
        }
        return client.withTimeout(options.timeout); // A line of the shell may set its own timeout.
    }

    public KeyValueClient store() {
        return new KeyValueClient(client());
    }

    /**
     * Opens another client, which the caller must close. If this host has {@code admin/}, the client also looks there
     * for a newer view, so that it finds the cluster after its members have changed.
     */
    public Client connect(Path directory) {
        Client.Builder builder = Client.builder().directory(directory).timeout(options.timeout);
        Path admin = options.clusterDirectory().path().resolve("admin").toAbsolutePath();
        List<String> places = new ArrayList<>();
        Optional.ofNullable(options.lookup).or(() -> builder.get("lookup")).ifPresent(places::add);
        if (Files.isDirectory(admin)) {
            places.add(directory.toAbsolutePath().relativize(admin).toString());
        }
        return (places.isEmpty() ? builder : builder.set("lookup", String.join(",", places))).connect();
    }

    /**
     * Connects once from {@code client/}, so that it stores the newest view for programs that use that directory later.
     */
    public void refreshClient() {
        Path directory = options.clusterDirectory().client();
        if (Files.exists(directory.resolve("credentials.pem"))) {
            connect(directory).close();
        }
    }

    /** Opens an administrator's session, which the caller closes. */
    public Administrator administer() {
        Client.Builder builder =
                Client.builder().directory(options.clusterDirectory().admin()).timeout(options.timeout);
        return (options.lookup == null ? builder : builder.set("lookup", options.lookup)).administer();
    }

    /**
     * As {@link #administer}, but it refuses {@code --as}. Neighbouring commands obey that option, so a user could
     * otherwise believe that the change was made with that identity's rights.
     */
    public Administrator administerStore() {
        if (options.identity != null) {
            throw new CommandFailure(
                    CommandFailure.Kind.DENIED,
                    "Only the administrator may see or change the store's rules; leave out --as.");
        }
        return administer();
    }

    /** Runs an action, reports its failure if it has one, and gives the exit code. */
    public int perform(CommandAction action) {
        try {
            action.run(this);
            out.flush();
            return 0;
        } catch (IOException | InterruptedException | RuntimeException | VirtualMachineError | LinkageError e) {
            return report(CommandFailure.of(e));
        }
    }

    /** Prints a failure, also as JSON if that was asked for, and returns its exit code. */
    public int report(CommandFailure failure) {
        try {
            if (options.json) {
                out.failure(failure.toJson());
            }
            out.flush();
        } catch (IOException e) {
            failure.addSuppressed(e);
        }
        // A broken pipe only means that the reader, such as `head`, has stopped reading.
        if (!failure.message().equals("Broken pipe")) {
            err.println(ERROR_PREFIX + failure.printable());
        }
        if (options.verbose) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            err.print(TerminalText.lines(trace.toString()));
        }
        return failure.exitCode();
    }

    @Override
    public void close() {
        if (client != null) {
            client.close();
        }
    }
}
