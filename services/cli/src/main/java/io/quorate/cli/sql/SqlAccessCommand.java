package io.quorate.cli.sql;

import io.quorate.Administrator;
import io.quorate.cli.invocation.AccessListing;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.sql.Right;
import io.quorate.sql.SqlAdministrator;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "access",
        description = {
            "Print or set which identity may read, write and change the schema. It needs admin/.",
            "An identity without rights of its own has those of '*', which in a new cluster are none."
        },
        footer = "%nExample:%n  quorate sql access billing --read --write%n  quorate sql access '*' --none%n"
                + "  quorate sql access")
public final class SqlAccessCommand implements CommandAction {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = "Give this identity, or '*', exactly these rights.")
    @Nullable
    String identity;

    @Option(names = "--read", description = "It may query, and take a backup.")
    boolean read;

    @Option(names = "--write", description = "It may insert, and with --read also update and delete.")
    boolean write;

    @Option(names = "--schema", description = "It may create, alter and drop.")
    boolean schema;

    @Option(names = "--none", description = "It may do nothing.")
    boolean none;

    @Option(names = "--reset", description = "It has the rights of '*' again; for '*', none.")
    boolean reset;

    @Override
    public void run(Invocation invocation) throws IOException {
        Set<Right> rights = rights(read, write, schema);
        long choices = Stream.of(!rights.isEmpty(), none, reset)
                .filter(chosen -> chosen)
                .count();
        if (choices != (identity == null ? 0 : 1)) {
            throw CommandFailure.invalid(
                    "Give a name with any of --read, --write and --schema, or with --none or --reset.");
        }
        try (Administrator administrator = invocation.administerStore()) {
            SqlAdministrator database = new SqlAdministrator(administrator);
            if (identity != null && reset) {
                database.resetRights(identity);
            } else if (identity != null) {
                database.setRights(identity, rights);
            }
            AccessListing.print(invocation, database.rights(), SqlAccessCommand::json, SqlAccessCommand::words);
        }
    }

    public static Set<Right> rights(boolean read, boolean write, boolean schema) {
        Map<Right, Boolean> asked = Map.of(Right.READ, read, Right.WRITE, write, Right.SCHEMA, schema);
        return Stream.of(Right.values())
                .filter(right -> asked.getOrDefault(right, false))
                .collect(Collectors.toSet());
    }

    public static List<String> words(Set<Right> rights) {
        return rights.stream()
                .sorted()
                .map(right -> right.name().toLowerCase(Locale.ROOT))
                .toList();
    }

    private static JsonObject json(JsonObject json, Set<Right> rights) {
        return json.with("rights", words(rights));
    }
}
