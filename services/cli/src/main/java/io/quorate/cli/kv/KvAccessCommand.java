package io.quorate.cli.kv;

import io.quorate.Administrator;
import io.quorate.cli.invocation.AccessListing;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.TerminalText;
import io.quorate.kv.Access;
import io.quorate.kv.KeyValueAdministrator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code quorate kv access}: sets and lists the key prefixes that each identity may read and write. */
@Command(
        name = "access",
        description = {
            "Say which identity may read and write which keys. It needs admin/.",
            "An identity without access of its own has that of '*', which in a new cluster is none."
        },
        subcommands = {KvAccessCommand.Give.class, KvAccessCommand.Reset.class, KvAccessCommand.Show.class},
        footer = "%nExample:%n  quorate kv access set billing --write billing/ --read config/")
public final class KvAccessCommand {
    public static JsonObject json(JsonObject json, Access access) {
        return json.with(
                        "read",
                        access.readable().stream().map(TerminalText::escape).toList())
                .with(
                        "write",
                        access.writable().stream().map(TerminalText::escape).toList());
    }

    /** Describes each right in a phrase such as {@code read 'config/'}. */
    public static List<String> words(Access access) {
        return Stream.concat(
                        access.readable().stream().map(prefix -> "read '" + TerminalText.escape(prefix) + "'"),
                        access.writable().stream().map(prefix -> "write '" + TerminalText.escape(prefix) + "'"))
                .toList();
    }

    public static Access access(List<String> readable, List<String> writable) {
        Access access = Access.none();
        for (String prefix : readable) {
            access = access.read(prefix);
        }
        for (String prefix : writable) {
            access = access.write(prefix);
        }
        return access;
    }

    /** Makes a change, and prints everyone's access after it. */
    private static void change(Invocation invocation, Consumer<KeyValueAdministrator> change) throws IOException {
        try (Administrator administrator = invocation.administerStore()) {
            KeyValueAdministrator store = new KeyValueAdministrator(administrator);
            change.accept(store);
            AccessListing.print(invocation, store.access(), KvAccessCommand::json, KvAccessCommand::words);
        }
    }

    @Command(
            name = "set",
            description = "Give an identity exactly this access, in place of what it had.",
            footer =
                    "%nExample:%n  quorate kv access set billing --write billing/ --read config/%n  quorate kv access set '*' --read public/")
    static final class Give implements CommandAction {
        @Parameters(paramLabel = "NAME", description = "The identity, or '*' for all that have no access of their own.")
        String identity = "";

        @Option(
                names = "--read",
                paramLabel = "PREFIX",
                description = "It may read the keys that start with this; '' is all.")
        List<String> readable = new ArrayList<>();

        @Option(names = "--write", paramLabel = "PREFIX", description = "It may read and write those.")
        List<String> writable = new ArrayList<>();

        @Option(names = "--none", description = "It may do nothing.")
        boolean none;

        @Override
        public void run(Invocation invocation) throws IOException {
            AccessListing.requireRightsOrNone(readable, writable, none);
            change(invocation, store -> store.setAccess(identity, access(readable, writable)));
        }
    }

    @Command(
            name = "reset",
            description = "Give an identity the access of '*' again. Resetting '*' leaves those none.",
            footer = "%nExample:%n  quorate kv access reset billing")
    static final class Reset implements CommandAction {
        @Parameters(paramLabel = "NAME", description = "The identity, or '*'.")
        String identity = "";

        @Override
        public void run(Invocation invocation) throws IOException {
            change(invocation, store -> store.resetAccess(identity));
        }
    }

    @Command(name = "list", description = "Print everyone's access.", footer = "%nExample:%n  quorate kv access list")
    static final class Show implements CommandAction {
        @Override
        public void run(Invocation invocation) throws IOException {
            change(invocation, store -> {});
        }
    }
}
