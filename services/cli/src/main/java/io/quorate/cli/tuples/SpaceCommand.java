package io.quorate.cli.tuples;

import io.quorate.Administrator;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.tuples.SpaceRules;
import io.quorate.tuples.Spaces;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code quorate tuple space}: creates, configures, lists and deletes the named spaces that hold tuples. */
@Command(
        name = "space",
        description = "Make, list and delete spaces.",
        subcommands = {
            SpaceCommand.Create.class,
            SpaceCommand.Configure.class,
            SpaceCommand.Delete.class,
            SpaceCommand.Listing.class,
            SpaceCommand.Settings.class
        },
        footer = "%nExample:%n  quorate tuple space create jobs%n  quorate tuple out '[1]' --space jobs")
final class SpaceCommand {
    private static <T> T asAdministrator(Invocation invocation, Function<Spaces, T> call) {
        if (invocation.options().identity != null) {
            throw new CommandFailure(
                    CommandFailure.Kind.DENIED, "This is the administrator's command; leave out --as.");
        }
        try (Administrator administrator = invocation.administer()) {
            return call.apply(new Spaces(administrator));
        }
    }

    /** A command that changes one space, as a client or, with {@code --admin}, as the administrator. */
    abstract static class Named implements CommandAction {
        @Parameters(paramLabel = "NAME", description = "The space.")
        String name = "";

        @Option(names = "--admin", description = "Act as the administrator, with the key in admin/.")
        boolean admin;

        @Override
        public void run(Invocation invocation) throws IOException {
            if (!(admin ? asAdministrator(invocation, this::change) : change(new Spaces(invocation.client())))) {
                throw unchanged();
            }
            invocation.result(JsonObject.ok(), "");
        }

        /** Makes the change. If it returns false, the command fails with {@link #unchanged}. */
        abstract boolean change(Spaces spaces);

        CommandFailure unchanged() {
            return new CommandFailure(CommandFailure.Kind.NOT_FOUND, "There is no space '" + name + "'.");
        }
    }

    /** A command that gives a space its rules. */
    abstract static class WithRules extends Named {
        @Option(names = "--inserters", paramLabel = "NAME", split = ",", description = "Only they may insert.")
        String @Nullable [] inserters;

        @Option(
                names = "--owners",
                paramLabel = "NAME",
                split = ",",
                description = "Only they may delete or configure it. Default: its creator, or as before.")
        String @Nullable [] owners;

        @Option(names = "--max-bytes", paramLabel = "N", description = "The most that its tuples may take.")
        @Nullable
        Long maxBytes;

        @Option(names = "--policy", paramLabel = "NAME", description = "A policy that is installed on the replicas.")
        @Nullable
        String policy;

        @Option(names = "--triggers", paramLabel = "NAME", split = ",", description = "rename, or installed ones.")
        String @Nullable [] triggers;

        /** Returns these rules, with those that the options name replaced. */
        SpaceRules over(SpaceRules before) {
            SpaceRules rules = triggers == null ? before : before.withTriggers(triggers);
            rules = inserters == null ? rules : rules.withInserters(inserters);
            rules = owners == null ? rules : rules.withOwners(owners);
            rules = maxBytes == null ? rules : rules.withMaxBytes(maxBytes);
            return policy == null ? rules : rules.withPolicy(policy);
        }
    }

    @Command(
            name = "create",
            description = "Make a space. Exits with 1 if it exists.",
            footer = "%nExample:%n  quorate tuple space create files --triggers rename --inserters ada,bob")
    static final class Create extends WithRules {
        @Override
        boolean change(Spaces spaces) {
            return spaces.create(name, over(SpaceRules.OPEN));
        }

        @Override
        CommandFailure unchanged() {
            return new CommandFailure(CommandFailure.Kind.CONDITION_FALSE, "The space '" + name + "' exists.");
        }
    }

    @Command(
            name = "configure",
            description = "Change those of a space's rules that are named. Exits with 1 if it is missing.",
            footer = "%nExample:%n  quorate tuple space configure default --admin --inserters ada")
    static final class Configure extends WithRules {
        @Option(names = "--reset", description = "Drop the rules that are not named, but for the owners.")
        boolean reset;

        @Override
        boolean change(Spaces spaces) {
            SpaceRules before = reset
                    ? SpaceRules.OPEN
                    : spaces.list().stream()
                            .filter(space -> space.name().equals(name))
                            .map(Spaces.Space::rules)
                            .findAny()
                            .orElse(SpaceRules.OPEN);
            return spaces.configure(name, over(before));
        }
    }

    @Command(
            name = "delete",
            description = "Delete a space with its tuples. Exits with 1 if it is missing.",
            footer = "%nExample:%n  quorate tuple space delete jobs")
    static final class Delete extends Named {
        @Override
        boolean change(Spaces spaces) {
            return spaces.delete(name);
        }
    }

    @Command(
            name = "list",
            description = "List the spaces, with their sizes and rules.",
            footer = "%nExample:%n  quorate tuple space list")
    static final class Listing implements CommandAction {
        @Override
        public void run(Invocation invocation) throws IOException {
            List<JsonObject> rows = new ArrayList<>();
            List<String> lines = new ArrayList<>();
            for (Spaces.Space space : new Spaces(invocation.client()).list()) {
                JsonObject row = new JsonObject().with("name", space.name());
                StringBuilder line = new StringBuilder(space.name());
                describe(space).forEach((name, value) -> {
                    row.with(name, value);
                    line.append("  ").append(name).append(' ').append(value);
                });
                rows.add(row);
                lines.add(line.toString());
            }
            invocation.result(JsonObject.ok().with("value", rows), String.join("\n", lines));
        }

        private static Map<String, Object> describe(Spaces.Space space) {
            Map<String, Object> facts = new LinkedHashMap<>();
            facts.put("tuples", space.tuples());
            facts.put("bytes", space.bytes());
            facts.put("waiters", space.waiters());
            SpaceRules rules = space.rules();
            rules.owners().ifPresent(names -> facts.put("owners", names));
            rules.inserters().ifPresent(names -> facts.put("inserters", names));
            rules.maxBytes().ifPresent(bytes -> facts.put("maxBytes", bytes));
            rules.policy().ifPresent(name -> facts.put("policy", name));
            if (!rules.triggers().isEmpty()) {
                facts.put("triggers", rules.triggers());
            }
            return facts;
        }
    }

    @Command(
            name = "settings",
            description = "Print the settings of all spaces, after changing them as the administrator if told to.",
            footer = "%nExample:%n  quorate tuple space settings --capacity 8000000000 --creators ada")
    static final class Settings implements CommandAction {
        @Option(names = "--capacity", paramLabel = "BYTES", description = "The most that all tuples may take.")
        @Nullable
        Long capacity;

        @Option(
                names = "--creators",
                paramLabel = "NAME",
                split = ",",
                description = "Who may make spaces; * is anyone.")
        String @Nullable [] creators;

        @Override
        public void run(Invocation invocation) throws IOException {
            Map.Entry<JsonObject, String> now = capacity == null && creators == null
                    ? describe(new Spaces(invocation.client()))
                    : asAdministrator(invocation, spaces -> describe(change(spaces)));
            invocation.result(now.getKey(), now.getValue());
        }

        private Spaces change(Spaces spaces) {
            if (creators != null) {
                spaces.setCreators(List.of(creators).equals(List.of("*")) ? null : List.of(creators));
            }
            if (capacity != null) {
                spaces.setCapacity(capacity);
            }
            return spaces;
        }

        private static Map.Entry<JsonObject, String> describe(Spaces spaces) {
            long bytes = spaces.capacity();
            List<String> names = spaces.creators().orElse(List.of("*"));
            return Map.entry(
                    JsonObject.ok().with("capacity", bytes).with("creators", names),
                    "capacity " + bytes + "\ncreators " + String.join(",", names));
        }
    }
}
