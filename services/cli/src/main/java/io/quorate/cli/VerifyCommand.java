package io.quorate.cli;

import io.quorate.Maintenance;
import io.quorate.Verification;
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
final class VerifyCommand implements Action {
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
                        new ProgressNotes(invocation));
        boolean whole = found.damage().isEmpty();
        Json json = new Json().with("ok", whole).with("damage", found.damage()).with("notes", found.notes());
        if (!whole) {
            json.with("error", Failure.Kind.DAMAGED.word);
        }
        if (list) {
            Iterable<Json> rows = () -> entries.stream().map(VerifyCommand::row).iterator();
            json.with("log", rows);
        }
        List<String> lines = new ArrayList<>(found.notes());
        found.damage().forEach(fault -> lines.add("Damage: " + fault));
        if (whole) {
            lines.add("No damage was found.");
        }
        invocation.result(json, lines.stream().map(Text::oneLine).collect(Collectors.joining("\n")));
        if (!whole) {
            throw new Failure(Failure.Kind.DAMAGED, path + " is damaged.");
        }
    }

    private static void print(Output out, Verification.Entry entry) {
        try {
            out.line("instance " + entry.instance() + "  view " + entry.view() + "  " + entry.time() + "  bytes "
                    + entry.bytes() + "  requests " + entry.requests() + (entry.onlyLocked() ? "  only locked" : ""));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Json row(Verification.Entry entry) {
        return new Json()
                .with("instance", entry.instance())
                .with("view", entry.view())
                .with("onlyLocked", entry.onlyLocked())
                .with("time", entry.time().toString())
                .with("bytes", entry.bytes())
                .with("requests", entry.requests())
                .with("digest", entry.digest());
    }
}
