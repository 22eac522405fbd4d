package io.quorate.cli;

import io.quorate.cli.bench.BenchCommand;
import io.quorate.cli.bench.YcsbCommand;
import io.quorate.cli.cluster.AuditCommand;
import io.quorate.cli.cluster.DemoCommand;
import io.quorate.cli.cluster.DownCommand;
import io.quorate.cli.cluster.InitCommand;
import io.quorate.cli.cluster.ReplicaCommand;
import io.quorate.cli.cluster.StatusCommand;
import io.quorate.cli.cluster.UpCommand;
import io.quorate.cli.cluster.identities.ClientCommand;
import io.quorate.cli.cluster.identities.KeysCommand;
import io.quorate.cli.cluster.identities.RenewCommand;
import io.quorate.cli.cluster.members.FleetCommand;
import io.quorate.cli.cluster.members.MemberCommand;
import io.quorate.cli.cluster.recovery.BackupCommand;
import io.quorate.cli.cluster.recovery.RestoreCommand;
import io.quorate.cli.cluster.recovery.SkipCommand;
import io.quorate.cli.cluster.recovery.VerifyCommand;
import io.quorate.cli.invocation.GlobalOptions;
import io.quorate.cli.kv.KvCommand;
import io.quorate.cli.sql.SqlCommand;
import io.quorate.cli.tuples.TupleCommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The root of the command line, which lists every subcommand and holds the global options. */
@Command(
        name = "quorate",
        description = "Runs and calls services that stay correct while some of their replicas crash or lie.",
        subcommands = {
            InitCommand.class,
            UpCommand.class,
            DownCommand.class,
            ReplicaCommand.class,
            DemoCommand.class,
            StatusCommand.class,
            AuditCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            VerifyCommand.class,
            SkipCommand.class,
            MemberCommand.class,
            FleetCommand.class,
            ClientCommand.class,
            KeysCommand.class,
            RenewCommand.class,
            KvCommand.class,
            TupleCommand.class,
            SqlCommand.class,
            ShellCommand.class,
            BenchCommand.class,
            YcsbCommand.class,
            ClasspathCommand.class,
            CompletionCommand.class,
            HelpCommand.class
        },
        footer = {
            "%nExit codes: 0 done, 1 a clean no, 2 wrong usage or input, 3 cluster unavailable, 4 denied or refused, "
                    + "5 unexpected failure.",
            "%nExample:%n  quorate up%n  quorate kv put greeting hello%n  quorate down"
        })
public final class QuorateCommand {
    @Mixin
    final GlobalOptions options;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    public QuorateCommand(GlobalOptions options) {
        this.options = options;
    }
}
