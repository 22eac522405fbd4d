package io.quorate.cli;

import picocli.CommandLine.Command;

/**
 * {@code quorate kv}, which lists the key-value store's subcommands. The shell reuses one object of each subcommand for
 * all its lines, so a subcommand must keep no state except the arguments that picocli resets.
 */
@Command(
        name = "kv",
        description = "Read and write the key-value store.",
        subcommands = {
            KeyCommands.Put.class,
            KeyCommands.Get.class,
            KeyCommands.Delete.class,
            KeyCommands.Add.class,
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
            StoreCommands.Status.class,
            StoreCommands.Configure.class,
            AccessCommand.class
        },
        footer = {
            "%nPut -- before a key or value that starts with a dash.",
            "%nExample:%n  quorate kv put greeting hello%n  quorate kv get greeting"
        })
final class KvCommand {}
