package io.quorate.cli.cluster.members;

import io.quorate.Administrator;
import io.quorate.ClusterStatus;
import io.quorate.cli.cluster.ReplicaLaunchLine;
import io.quorate.cli.invocation.ClusterDirectory;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.fleet.Fleet;
import io.quorate.fleet.Policy;
import io.quorate.fleet.Provisioner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * {@code quorate fleet}: the command-line form of {@link Fleet}, which changes the members and also starts and stops
 * their processes.
 */
@Command(
        name = "fleet",
        description = {
            "Start and stop replicas as well as change the members: one at a time, and adding before removing.",
            "Replicas are local processes unless admin/provisioner.json says how to run them elsewhere.",
            "The directory of a replica that the fleet removes is deleted."
        },
        subcommands = {
            FleetCommand.Add.class,
            FleetCommand.Remove.class,
            FleetCommand.Replace.class,
            FleetCommand.Resize.class,
            FleetCommand.Roll.class,
            FleetCommand.Supervise.class,
            FleetCommand.Resume.class
        },
        footer = "%nExample:%n  quorate fleet resize 7%n  quorate fleet roll")
public final class FleetCommand {
    private FleetCommand() {}

    /** Opens the fleet with the chosen provisioner, performs one operation, and prints the resulting view. */
    private abstract static class Task implements CommandAction {
        @Option(
                names = "--provisioner",
                paramLabel = "FILE",
                description = "The commands that place, start and stop replicas. Default: admin/provisioner.json.")
        @Nullable
        Path provisioner;

        @Option(
                names = "--patience",
                paramLabel = "TIME",
                description = "How long a newcomer may take to catch up, and a command to end. Default: 10m.")
        Duration patience = Duration.ofMinutes(10);

        @Option(names = "--allow-f-zero", description = MemberCommand.ALLOW_F_ZERO)
        boolean allowsFZero;

        @Mixin
        NewReplicaOptions newcomers = new NewReplicaOptions();

        abstract void perform(Fleet fleet, Invocation invocation) throws IOException, InterruptedException;

        @Override
        public void run(Invocation invocation) throws IOException, InterruptedException {
            ClusterDirectory cluster = invocation.options().clusterDirectory();
            Path usual = cluster.admin().resolve("provisioner.json");
            Provisioner chosen = provisioner == null && Files.notExists(usual)
                    ? Provisioner.localProcesses(ReplicaLaunchLine.words())
                    : ProvisionerFile.read(provisioner == null ? usual : provisioner, patience);
            if (invocation.options().lookup != null) {
                try (Administrator administrator = invocation.administer()) {
                    var unused = administrator.status(); // Makes admin/ store the view that the lookup finds.
                }
            }
            Fleet.Options options = Fleet.Options.DEFAULTS
                    .withSettings(newcomers.chosen())
                    .withTimeout(invocation.options().timeout)
                    .withPatience(patience)
                    .withNotes(note -> {
                        invocation.note(note);
                        if (this instanceof Supervise) {
                            invocation.refreshClient(); // Supervision may never reach the final report.
                        }
                    });
            try (Fleet fleet = Fleet.open(cluster.path(), chosen, allowsFZero ? options.allowingFZero() : options)) {
                Optional<ClusterStatus> before =
                        this instanceof Supervise ? Optional.empty() : Optional.of(fleet.status());
                perform(fleet, invocation);
                ClusterStatus after = fleet.status();
                ViewChangeReport.report(invocation, before.orElse(after), after, "");
            }
        }
    }

    @Command(name = "add", description = "Add a member, and start it.", footer = "%nExample:%n  quorate fleet add")
    static final class Add extends Task {
        @Override
        void perform(Fleet fleet, Invocation invocation) throws IOException, InterruptedException {
            fleet.add();
        }
    }

    @Command(
            name = "remove",
            description = "Remove a replica, stop it and delete its directory.",
            footer = "%nExample:%n  quorate fleet remove 2")
    static final class Remove extends Task {
        @Parameters(paramLabel = "ID")
        int id;

        @Override
        void perform(Fleet fleet, Invocation invocation) throws IOException, InterruptedException {
            fleet.remove(id);
        }
    }

    @Command(
            name = "replace",
            description = "Add a member and, once it votes, remove this one.",
            footer = "%nExample:%n  quorate fleet replace 2")
    static final class Replace extends Task {
        @Parameters(paramLabel = "ID")
        int id;

        @Override
        void perform(Fleet fleet, Invocation invocation) throws IOException, InterruptedException {
            if (fleet.replace(id).isEmpty()) {
                invocation.note("There is no replica " + id + ", or no longer.");
            }
        }
    }

    @Command(
            name = "resize",
            description = "Grow or shrink to this many members.",
            footer = "%nExample:%n  quorate fleet resize 7")
    static final class Resize extends Task {
        @Parameters(paramLabel = "N")
        int members;

        @Override
        void perform(Fleet fleet, Invocation invocation) throws IOException, InterruptedException {
            fleet.resize(members);
        }
    }

    @Command(
            name = "roll",
            description = "Replace every member with one that has fresh keys and an empty disk.",
            footer = "%nExample:%n  quorate fleet roll%n  quorate fleet roll --classpath bank-2.jar --upgrade 2")
    static final class Roll extends Task {
        @Option(names = "--upgrade", paramLabel = "VERSION", description = "Then raise the service's version to this.")
        @Nullable
        Integer version;

        @Override
        void perform(Fleet fleet, Invocation invocation) throws IOException, InterruptedException {
            fleet.roll();
            if (version != null) {
                try (Administrator administrator = invocation.administer()) {
                    administrator.raiseServiceVersion(version);
                }
            }
        }
    }

    @Command(
            name = "supervise",
            description = "Keep watch: replace a member that is caught lying, and do what the options say.",
            footer = "%nExample:%n  quorate fleet supervise --rejuvenate-every 24h --replace-down-after 5m")
    static final class Supervise extends Task {
        @Option(
                names = "--rejuvenate-every",
                paramLabel = "TIME",
                description = "Replace each member once in this time.")
        @Nullable
        Duration period;

        @Option(names = "--replace-down-after", paramLabel = "TIME", description = "Replace one that stays down.")
        @Nullable
        Duration downFor;

        @Option(names = "--size", paramLabel = "N", description = "Keep this many members.")
        @Nullable
        Integer size;

        @Option(names = "--for", paramLabel = "TIME", description = "Stop after this long. Default: never.")
        Duration duration = ChronoUnit.FOREVER.getDuration();

        @Override
        void perform(Fleet fleet, Invocation invocation) throws IOException, InterruptedException {
            Policy policy = Policy.REPLACE_LIARS;
            policy = period == null ? policy : policy.rejuvenatingEvery(period);
            policy = downFor == null ? policy : policy.replacingAfterDownFor(downFor);
            fleet.supervise(size == null ? policy : policy.keepingSize(size), duration);
        }
    }

    @Command(
            name = "resume",
            description = "Finish or undo a step that was cut short. Every other fleet command does that first.",
            footer = "%nExample:%n  quorate fleet resume")
    static final class Resume extends Task {
        @Override
        void perform(Fleet fleet, Invocation invocation) throws IOException, InterruptedException {
            fleet.resume();
        }
    }
}
