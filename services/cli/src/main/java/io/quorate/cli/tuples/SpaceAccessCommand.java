package io.quorate.cli.tuples;

import io.quorate.Administrator;
import io.quorate.cli.invocation.AccessListing;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.JsonObject;
import io.quorate.tuples.SpaceAccess;
import io.quorate.tuples.Spaces;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code quorate tuple access}: sets and lists the spaces that each identity may read and write. */
@Command(
        name = "access",
        description = {
            "Say which identity may use which spaces. It needs admin/.",
            "An identity without access of its own has that of '*', which in a new cluster is none."
        },
        subcommands = {SpaceAccessCommand.Give.class, SpaceAccessCommand.Reset.class, SpaceAccessCommand.Show.class},
        footer = "%nExample:%n  quorate tuple access set worker --write jobs --read config")
public final class SpaceAccessCommand {
    public static SpaceAccess access(List<String> readable, List<String> writable) {
        SpaceAccess access = SpaceAccess.none();
        for (String space : readable) {
            access = access.read(space);
        }
        for (String space : writable) {
            access = access.write(space);
        }
        return access;
    }

    public static JsonObject json(JsonObject json, SpaceAccess access) {
        return json.with("read", access.readable()).with("write", access.writable());
    }

    /** Describes each right in a phrase such as {@code write jobs}. */
    public static List<String> words(SpaceAccess access) {
        return Stream.concat(
                        access.readable().stream().map(space -> "read " + space),
                        access.writable().stream().map(space -> "write " + space))
                .toList();
    }

    /** Makes a change, and prints everyone's access after it. */
    private static void change(Invocation invocation, Consumer<Spaces> change) throws IOException {
        try (Administrator administrator = invocation.administerStore()) {
            Spaces spaces = new Spaces(administrator);
            change.accept(spaces);
            AccessListing.print(invocation, spaces.access(), SpaceAccessCommand::json, SpaceAccessCommand::words);
        }
    }

    @Command(
            name = "set",
            description = "Give an identity exactly this access, in place of what it had.",
            footer = "%nExample:%n  quorate tuple access set worker --write jobs --read config")
    static final class Give implements CommandAction {
        @Parameters(paramLabel = "NAME", description = "The identity, or '*' for all that have no access of their own.")
        String identity = "";

        @Option(
                names = "--read",
                paramLabel = "SPACE",
                description = "It may read and count there; '*' is every space.")
        List<String> readable = new ArrayList<>();

        @Option(names = "--write", paramLabel = "SPACE", description = "It may also insert and take there.")
        List<String> writable = new ArrayList<>();

        @Option(names = "--none", description = "It may do nothing.")
        boolean none;

        @Override
        public void run(Invocation invocation) throws IOException {
            AccessListing.requireRightsOrNone(readable, writable, none);
            change(invocation, spaces -> spaces.setAccess(identity, access(readable, writable)));
        }
    }

    @Command(
            name = "reset",
            description = "Give an identity the access of '*' again. Resetting '*' leaves those none.",
            footer = "%nExample:%n  quorate tuple access reset worker")
    static final class Reset implements CommandAction {
        @Parameters(paramLabel = "NAME", description = "The identity, or '*'.")
        String identity = "";

        @Override
        public void run(Invocation invocation) throws IOException {
            change(invocation, spaces -> spaces.resetAccess(identity));
        }
    }

    @Command(
            name = "list",
            description = "Print everyone's access.",
            footer = "%nExample:%n  quorate tuple access list")
    static final class Show implements CommandAction {
        @Override
        public void run(Invocation invocation) throws IOException {
            change(invocation, spaces -> {});
        }
    }
}
