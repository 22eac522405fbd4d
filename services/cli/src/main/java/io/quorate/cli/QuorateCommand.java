package io.quorate.cli;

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
final class QuorateCommand {
    @Mixin
    final Options options;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    QuorateCommand(Options options) {
        this.options = options;
    }
}
