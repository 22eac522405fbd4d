package io.quorate.cli.cluster.recovery;

import io.quorate.Maintenance;
import io.quorate.Verification;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.invocation.ProgressPrinter;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.ResultOutput;
import io.quorate.cli.io.TerminalText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        description = "Check a stopped replica's files, or a backup, and change nothing. Exits with 1 on damage.",
        footer = "%nExample:%n  quorate verify cluster/replica-0 --list")
public final class VerifyCommand implements CommandAction {
    @Parameters(paramLabel = "DIR|FILE", description = "A replica-ID directory, or a backup.")
    Path path = Path.of("");

    @Option(names = "--list", description = "Also list the log's decisions, without their requests' bytes.")
    boolean list;

    @Override
    public void run(Invocation invocation) throws IOException {
        List<Verification.Entry> entries = new ArrayList<>();
        Verification found = Maintenance.create()
                .verify(
                        path,
                        entry -> {
                            if (list && invocation.options().json) {
                                entries.add(entry);
                            } else if (list) {
                                print(invocation.out(), entry);
                            }
                        },
                        new ProgressPrinter(invocation));
        boolean whole = found.damage().isEmpty();
        JsonObject json = new JsonObject()
                .with("ok", whole)
                .with("damage", found.damage())
                .with("notes", found.notes());
        if (!whole) {
            json.with("error", CommandFailure.Kind.DAMAGED.word);
        }
        if (list) {
            Iterable<JsonObject> rows =
                    () -> entries.stream().map(VerifyCommand::row).iterator();
            json.with("log", rows);
        }
        List<String> lines = new ArrayList<>(found.notes());
        found.damage().forEach(fault -> lines.add("Damage: " + fault));
        if (whole) {
            lines.add("No damage was found.");
        }
        invocation.result(json, lines.stream().map(TerminalText::oneLine).collect(Collectors.joining("\n")));
        if (!whole) {
            throw new CommandFailure(CommandFailure.Kind.DAMAGED, path + " is damaged.");
        }
    }

    private static void print(ResultOutput out, Verification.Entry entry) {
        try {
            out.line("instance " + entry.instance() + "  view " + entry.view() + "  " + entry.time() + "  bytes "
                    + entry.bytes() + "  requests " + entry.requests() + (entry.onlyLocked() ? "  only locked" : ""));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JsonObject row(Verification.Entry entry) {
        return new JsonObject()
                .with("instance", entry.instance())
                .with("view", entry.view())
                .with("onlyLocked", entry.onlyLocked())
                .with("time", entry.time().toString())
                .with("bytes", entry.bytes())
                .with("requests", entry.requests())
                .with("digest", entry.digest());
    }
}
