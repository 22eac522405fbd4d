package io.quorate.cli.kv;

import picocli.CommandLine.Command;

/**
 * {@code quorate kv}, which lists the key-value store's subcommands. The shell reuses one object of each subcommand for
 * all its lines, so a subcommand must keep no state except the arguments that picocli resets.
 */
@Command(
        name = "kv",
        description = "Read and write the key-value store.",
        subcommands = {
            SingleKeyCommands.Put.class,
            SingleKeyCommands.Get.class,
            SingleKeyCommands.Delete.class,
            SingleKeyCommands.Add.class,
            RangeCommands.Scan.class,
            RangeCommands.Count.class,
            TxnCommand.class,
            WatchCommand.class,
            LeaseCommand.class,
            LockCommands.Acquire.class,
            LockCommands.Elect.class,
            LockCommands.Leader.class,
            HistoryCommands.History.class,
            HistoryCommands.Undo.class,
            ImportCommand.class,
            ExportCommand.class,
            StoreSettingsCommands.Status.class,
            StoreSettingsCommands.Configure.class,
            KvAccessCommand.class
        },
        footer = {
            "%nPut -- before a key or value that starts with a dash.",
            "%nExample:%n  quorate kv put greeting hello%n  quorate kv get greeting"
        })
public final class KvCommand {}
