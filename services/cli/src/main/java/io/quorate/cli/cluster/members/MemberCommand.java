package io.quorate.cli.cluster.members;

import io.quorate.Administrator;
import io.quorate.ClusterStatus;
import io.quorate.Credentials;
import io.quorate.RefusedException;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.cli.cluster.LocalReplicaStarter;
import io.quorate.cli.cluster.PublicKeysFile;
import io.quorate.cli.cluster.ReplicaEndpoint;
import io.quorate.cli.invocation.ClusterDirectory;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.TerminalText;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.ReplicaDirectories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * {@code quorate member}: makes one change to the members, the leader or the weights, and prints the resulting view.
 * Each change can be repeated safely after an interruption. {@link FleetCommand} also manages the replicas' processes.
 */
@Command(
        name = "member",
        description = "Change the replicas of a running cluster. Needs admin/. Repeating a change is harmless.",
        subcommands = {
            MemberCommand.Add.class,
            MemberCommand.Remove.class,
            MemberCommand.Replace.class,
            MemberCommand.Move.class,
            MemberCommand.SetF.class,
            MemberCommand.Lead.class,
            MemberCommand.Weigh.class,
            PlaceCommand.class,
            MemberCommand.Upgrade.class
        },
        footer = "%nExample:%n  quorate member add 4%n  quorate up 4%n  quorate member remove 0")
public final class MemberCommand {
    static final String ALLOW_F_ZERO =
            "Go ahead even if f falls to 0, so that the cluster tolerates no faulty replica.";

    private static final String HEAVY_AFTER =
            "The 2f heavy members afterwards. Default: a change of n or f leaves none.";

    private MemberCommand() {}

    private static Set<Integer> heavyIds(String text) {
        if (text.strip().equalsIgnoreCase("none")) {
            return Set.of();
        }
        Set<Integer> ids = new TreeSet<>();
        for (String word : text.strip().split("[\\s,]+", -1)) {
            if (!word.matches("[0-9]{1,9}") || !ids.add(Integer.valueOf(word))) {
                throw CommandFailure.invalid(
                        "The heavy members are different ids, or none, not '" + TerminalText.oneLine(text) + "'.");
            }
        }
        return ids;
    }

    /** One change, after which the view is printed. */
    private abstract static class Change implements CommandAction {
        /** Makes the change, and returns a sentence that tells the user what was done. */
        abstract String make(Administrator administrator, ClusterStatus before, Invocation invocation)
                throws IOException, InterruptedException;

        @Override
        public void run(Invocation invocation) throws IOException, InterruptedException {
            try (Administrator administrator = invocation.administer()) {
                ClusterStatus before = administrator.status();
                String done = make(administrator, before, invocation);
                ViewChangeReport.report(invocation, before, administrator.status(), done);
            }
        }
    }

    /** A change of one replica. */
    private abstract static class OfReplica extends Change {
        @Parameters(paramLabel = "ID")
        int id;

        Optional<ReplicaStatus> row(ClusterStatus status) {
            return status.replicas().stream().filter(row -> row.id() == id).findAny();
        }

        String install(ReplicaDirectories directories, Replica.Builder newcomer)
                throws IOException, InterruptedException {
            return directories
                    .install(id, newcomer)
                    .map(aside -> " The old directory is now " + aside + ".")
                    .orElse("");
        }
    }

    @Command(
            name = "add",
            description = "Make replica-ID/ and register a learner, which votes once it runs and has caught up.",
            footer = "%nExample:%n  quorate member add 4%n  quorate up 4")
    static final class Add extends OfReplica {
        @Option(
                names = "--address",
                paramLabel = "HOST:PORT",
                description = "Where the others reach it. Default: their host, at the base port + 10*ID.")
        @Nullable
        String address;

        @Option(names = "--public-keys", paramLabel = "FILE", description = "What `quorate keys` printed on its host.")
        @Nullable
        Path publicKeys;

        @Mixin
        NewReplicaOptions options = new NewReplicaOptions();

        @Override
        String make(Administrator administrator, ClusterStatus before, Invocation invocation)
                throws IOException, InterruptedException {
            if (id < 0 || id > 999_999_999) {
                throw CommandFailure.invalid("A replica's id is from 0 to 999999999, which " + id + " is not.");
            }
            ReplicaDirectories directories =
                    invocation.options().clusterDirectory().directories();
            LocalReplica home = directories.of(id);
            Optional<ReplicaStatus> listed = row(before);
            ReplicaEndpoint wanted = address != null
                    ? ReplicaEndpoint.parse(address)
                    : listed.map(ReplicaEndpoint::of).orElseGet(() -> usualAddress(before));
            // A listed learner that is down and has no keys here is added afresh, because an earlier attempt may have
            // been interrupted before it wrote them.
            boolean hasKeys = home.hasCredentials() && !home.isRemoved();
            if (listed.filter(row -> hasKeys || row.hasVote() || row.state() != ReplicaStatus.State.DOWN)
                    .isPresent()) {
                if (!ReplicaEndpoint.of(listed.get()).equals(wanted)) {
                    throw new RefusedException(
                            "Replica " + id + " is there already, at " + ReplicaEndpoint.of(listed.get())
                                    + ". To give it another address, run `quorate member move`.");
                }
                return "Replica " + id + " is there already.";
            }
            Replica.Builder newcomer = options.describe(directories, id);
            Credentials credentials = publicKeys == null
                    ? administrator.addReplica(id, wanted.host(), wanted.port())
                    : administrator.addReplica(id, wanted.host(), wanted.port(), PublicKeysFile.read(publicKeys));
            String aside = install(directories, newcomer.credentials(credentials));
            return "Replica " + id + " is a learner at " + wanted + ". Start " + home.directory() + " there, as with"
                    + " `quorate up " + id + "`." + aside;
        }

        /**
         * The default address of a new replica: the host that all the others share, and the port that follows from its
         * id.
         */
        private ReplicaEndpoint usualAddress(ClusterStatus status) {
            ReplicaStatus model = status.replicas().get(0);
            long port = ReplicaDirectories.usualPort(id, model);
            if (status.replicas().stream().anyMatch(row -> !row.host().equals(model.host()))) {
                throw CommandFailure.invalid(
                        "The replicas are on several hosts; say where this one is with --address.");
            }
            if (port < 1 || port > 65_535) {
                throw CommandFailure.invalid(
                        "The usual port of replica " + id + " would be " + port + "; give --address.");
            }
            return new ReplicaEndpoint(model.host(), (int) port);
        }
    }

    @Command(
            name = "remove",
            description = "Take a replica out. It stops by itself, and its directory is left as it is.",
            footer = "%nExample:%n  quorate member remove 0")
    static final class Remove extends OfReplica {
        @Option(names = "--heavy", paramLabel = "ID,..", description = HEAVY_AFTER)
        @Nullable
        String heavy;

        @Option(names = "--allow-f-zero", description = ALLOW_F_ZERO)
        boolean allowsFZero;

        @Override
        String make(Administrator administrator, ClusterStatus before, Invocation invocation) throws IOException {
            Administrator remover = allowsFZero ? administrator.allowingFZero() : administrator;
            boolean existed = heavy == null ? remover.removeReplica(id) : remover.removeReplica(id, heavyIds(heavy));
            Path directory =
                    invocation.options().clusterDirectory().directories().of(id).directory();
            if (!existed && !Files.exists(directory)) {
                throw new CommandFailure(
                        CommandFailure.Kind.NOT_FOUND,
                        "There is no replica " + id + "; the ids are "
                                + before.replicas().stream()
                                        .map(ReplicaStatus::id)
                                        .toList() + ".");
            }
            LocalReplica.markRemoved(directory);
            return "Replica " + id + (existed ? " is removed." : " has been removed already.");
        }
    }

    @Command(
            name = "replace",
            description = {
                "Give a replica fresh keys and an empty replica-ID/, and restart it if it ran on this host.",
                "Until it has caught up it counts as a fault. `fleet replace` adds before it removes."
            },
            footer = "%nExample:%n  quorate member replace 2%n  quorate up 2")
    static final class Replace extends OfReplica {
        @Option(names = "--address", paramLabel = "HOST:PORT", description = "Its new address. Default: the old one.")
        @Nullable
        String address;

        @Option(names = "--public-keys", paramLabel = "FILE", description = "What `quorate keys` printed on its host.")
        @Nullable
        Path publicKeys;

        @Mixin
        NewReplicaOptions options = new NewReplicaOptions();

        @Override
        String make(Administrator administrator, ClusterStatus before, Invocation invocation)
                throws IOException, InterruptedException {
            ClusterDirectory cluster = invocation.options().clusterDirectory();
            LocalReplica home = cluster.directories().of(id);
            Replica.Builder newcomer = options.describe(cluster.directories(), id);
            String ownKeys = publicKeys == null ? null : PublicKeysFile.read(publicKeys);
            boolean ran = home.isRunning() && ownKeys == null;
            if (address != null) {
                ReplicaEndpoint moved = ReplicaEndpoint.parse(address);
                administrator.moveReplica(id, moved.host(), moved.port());
                ran &= row(before)
                        .filter(old -> old.host().equals(moved.host()))
                        .isPresent();
            }
            Credentials credentials =
                    ownKeys == null ? administrator.replaceReplica(id) : administrator.replaceReplica(id, ownKeys);
            String aside = install(cluster.directories(), newcomer.credentials(credentials));
            if (ran) {
                new LocalReplicaStarter(invocation, cluster, List.of(home)).run();
            }
            return "Replica " + id + " has new keys"
                    + (ran
                            ? ", and runs."
                            : ". Start " + home.directory() + (ownKeys == null ? "." : ", with its keys.pem in it."))
                    + aside;
        }
    }

    @Command(
            name = "move",
            description = "Give a replica another address. If it runs on that host, it listens there by itself.",
            footer = "%nExample:%n  quorate member move 2 --address db7.example.org:11020")
    static final class Move extends OfReplica {
        @Option(names = "--address", paramLabel = "HOST:PORT", required = true)
        String address = "";

        @Override
        String make(Administrator administrator, ClusterStatus before, Invocation invocation) {
            ReplicaEndpoint moved = ReplicaEndpoint.parse(address);
            administrator.moveReplica(id, moved.host(), moved.port());
            return "Replica " + id + " is advertised at " + moved + ".";
        }

        @Override
        public void run(Invocation invocation) throws IOException, InterruptedException {
            super.run(invocation);
            invocation.options().clusterDirectory().directories().passViewTo(id);
        }
    }

    @Command(
            name = "set-f",
            description = "Fix how many faults the cluster tolerates, or with `auto` let that follow its size again.",
            footer = "%nExample:%n  quorate member set-f 1")
    static final class SetF extends Change {
        @Parameters(paramLabel = "N|auto")
        String f = "";

        @Option(names = "--heavy", paramLabel = "ID,..", description = HEAVY_AFTER)
        @Nullable
        String heavy;

        @Override
        String make(Administrator administrator, ClusterStatus before, Invocation invocation) {
            if (!f.strip().matches("(?i)auto|\\d{1,9}")) {
                throw CommandFailure.invalid(
                        "f is a whole number from 0, or auto, not '" + TerminalText.oneLine(f) + "'.");
            }
            boolean follows = f.strip().equalsIgnoreCase("auto");
            OptionalInt fixed = follows ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(f.strip()));
            if (heavy == null) {
                administrator.setF(fixed);
            } else {
                administrator.setF(fixed, heavyIds(heavy));
            }
            return follows ? "f follows n." : "f is fixed.";
        }
    }

    @Command(name = "lead", description = "Hand the lead to a member.", footer = "%nExample:%n  quorate member lead 2")
    static final class Lead extends OfReplica {
        @Override
        String make(Administrator administrator, ClusterStatus before, Invocation invocation) {
            administrator.lead(id);
            return "Replica " + id + " leads.";
        }
    }

    @Command(
            name = "weigh",
            description =
                    "Give 2f members more weight, so that they and one other are a quorum; or with `none`, nobody.",
            footer = "%nExample:%n  quorate member weigh 1 4")
    static final class Weigh extends Change {
        @Parameters(paramLabel = "ID|none", arity = "1..*")
        List<String> heavy = new ArrayList<>();

        @Override
        String make(Administrator administrator, ClusterStatus before, Invocation invocation) {
            administrator.weigh(heavyIds(String.join(" ", heavy)));
            return "";
        }
    }

    @Command(
            name = "upgrade",
            description = "Raise the service's agreed version, for good, once every replica supports it.",
            footer = "%nExample:%n  quorate member upgrade 2")
    static final class Upgrade extends Change {
        @Parameters(paramLabel = "VERSION")
        int version;

        @Override
        String make(Administrator administrator, ClusterStatus before, Invocation invocation) {
            administrator.raiseServiceVersion(version);
            return "The service's version is " + version + ".";
        }
    }
}
