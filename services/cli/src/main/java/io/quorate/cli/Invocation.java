package io.quorate.cli;

import io.quorate.Administrator;
import io.quorate.Client;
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

/** One run of the command: its options, its streams, and the session that it opens when one is first needed. */
final class Invocation implements AutoCloseable {
    /** Starts each error message, so that `up` can find one in a replica's log. */
    static final String ERROR_PREFIX = LocalReplica.ERROR_PREFIX;

    private final Options options = new Options();
    private @Nullable InputStream in;
    private final Output out;
    private final PrintStream err;
    private @Nullable Client client;
    private boolean shell;

    Invocation(InputStream in, Output out, PrintStream err) {
        this.in = in;
        this.out = out;
        this.err = err;
    }

    Options options() {
        return options;
    }

    void enterShell() {
        shell = true;
    }

    /** Whether the command is one line of a shell, which must end by itself and give one result. */
    boolean isShell() {
        return shell;
    }

    /** Standard input, which can have only one reader. */
    InputStream takeInput() {
        InputStream taken = in;
        if (taken == null) {
            throw Failure.invalid("Standard input holds the shell's commands; name a file instead.");
        }
        in = null;
        return taken;
    }

    /** Opens a file that the user named, where {@code -} is standard input. */
    InputStream open(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw Failure.invalid(file + " is a directory, not a file.");
        }
        return file.toString().equals("-") ? takeInput() : Files.newInputStream(file);
    }

    Output out() {
        return out;
    }

    /** Tells the user something that is not the result. */
    void note(String text) {
        err.println(Text.lines(text));
    }

    /** Writes over the last line of standard error. */
    void redraw(String text) {
        err.print('\r' + text);
        err.flush();
    }

    /** Prints a result that is a number. */
    void result(long number) throws IOException {
        result(Json.ok().with("value", number), Long.toString(number));
    }

    /** Prints a result in the form that the user asked for. Empty text prints nothing. */
    void result(Json json, String text) throws IOException {
        if (options.json) {
            out.json(json);
        } else if (!text.isEmpty()) {
            out.line(Text.lines(text));
        }
    }

    Client client() {
        if (client == null) {
            client = connect(options.clientDirectory());
        }
        return client.withTimeout(options.timeout); // A shell's line may have its own.
    }

    KeyValueClient store() {
        return new KeyValueClient(client());
    }

    /** Opens a further session, which the caller closes. It starts from the view that admin/ remembers, if any. */
    Client connect(Path directory) {
        Client.Builder builder = Client.builder().directory(directory).timeout(options.timeout);
        Path admin = options.clusterDirectory().path().resolve("admin").toAbsolutePath();
        List<String> places = new ArrayList<>();
        Optional.ofNullable(options.lookup).or(() -> builder.get("lookup")).ifPresent(places::add);
        if (Files.isDirectory(admin)) {
            places.add(directory.toAbsolutePath().relativize(admin).toString());
        }
        return (places.isEmpty() ? builder : builder.set("lookup", String.join(",", places))).connect();
    }

    /** Has client/ remember the newest view, for programs that will use it later. */
    void refreshClient() {
        Path directory = options.clusterDirectory().client();
        if (Files.exists(directory.resolve("credentials.pem"))) {
            connect(directory).close();
        }
    }

    /** Opens an administrator's session, which the caller closes. */
    Administrator administer() {
        Client.Builder builder =
                Client.builder().directory(options.clusterDirectory().admin()).timeout(options.timeout);
        return (options.lookup == null ? builder : builder.set("lookup", options.lookup)).administer();
    }

    /** As {@link #administer}, among commands where {@code --as} is usual and must not seem to have been obeyed. */
    Administrator administerStore() {
        if (options.identity != null) {
            throw new Failure(
                    Failure.Kind.DENIED, "Only the administrator may see or change the store's rules; leave out --as.");
        }
        return administer();
    }

    /** Runs an action, reports its failure if it has one, and gives the exit code. */
    int perform(Action action) {
        try {
            action.run(this);
            out.flush();
            return 0;
        } catch (IOException | InterruptedException | RuntimeException | VirtualMachineError | LinkageError e) {
            return report(Failure.of(e));
        }
    }

    int report(Failure failure) {
        try {
            if (options.json) {
                out.failure(failure.toJson());
            }
            out.flush();
        } catch (IOException e) {
            failure.addSuppressed(e);
        }
        // A reader that has had enough, as `head` has, needs no explanation.
        if (!failure.message().equals("Broken pipe")) {
            err.println(ERROR_PREFIX + failure.printable());
        }
        if (options.verbose) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            err.print(Text.lines(trace.toString()));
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
