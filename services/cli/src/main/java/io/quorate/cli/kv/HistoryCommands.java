package io.quorate.cli.kv;

import io.quorate.Administrator;
import io.quorate.QuorateException;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.TerminalText;
import io.quorate.kv.Entry;
import io.quorate.kv.HistoryGoneException;
import io.quorate.kv.KeyValueAdministrator;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Range;
import io.quorate.kv.Rewind;
import io.quorate.kv.Rewound;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kv history} and {@code kv rewind}, which use the old versions that the store keeps while retention is on. */
final class HistoryCommands {
    private HistoryCommands() {}

    @Command(
            name = "history",
            description = {
                "List a key's kept versions, newest first: revision, time, writer, put or delete, key and value.",
                "It needs retention. Exits with 1 if there are none."
            },
            footer = "%nExample:%n  quorate kv history config/limit --limit 5")
    static final class History extends SingleKeyCommands.Keyed {
        @Option(names = "--limit", paramLabel = "N", description = "At most this many versions.")
        long limit = Long.MAX_VALUE;

        @Override
        public void run(Invocation invocation) throws IOException {
            Iterator<Entry> versions = StreamSupport.stream(
                            invocation.store().history(key).spliterator(), false)
                    .limit(RangeCommands.positive("--limit", limit))
                    .iterator();
            if (!versions.hasNext()) {
                throw missing();
            }
            EntryPrintFormat.DETAILED.print(invocation, versions);
        }
    }

    @Command(
            name = "rewind",
            description = {
                "Put keys back as they were, or undo what one identity did to them.",
                "It needs retention. It makes new writes, so it can be rewound in its turn, or run again."
            },
            footer =
                    "%nExample:%n  quorate kv rewind config/ --to 10m%n  quorate kv rewind --by intern --to 2027-01-31T09:30:00Z")
    static final class Undo implements CommandAction {
        @Parameters(arity = "0..1", paramLabel = "PREFIX", description = "Only keys that start with this; '' is all.")
        @Nullable
        String prefix;

        @Option(
                names = "--to",
                required = true,
                paramLabel = "WHEN",
                description = "Undo what came after " + RevisionArgument.FORMS + ".")
        String when = "";

        @Option(
                names = "--by",
                paramLabel = "NAME",
                description = "Only this identity's changes; may be repeated. Later ones by others stay.")
        List<String> identities = new ArrayList<>();

        @Option(names = "--lapsed", description = "Also bring back keys whose leases have ended, without a lease.")
        boolean lapsed;

        @Option(names = "--dry-run", description = "Only count.")
        boolean dry;

        @Option(names = "--admin", description = "Rewind with admin/, as when no client may write all those keys.")
        boolean admin;

        @Override
        public void run(Invocation invocation) throws IOException {
            if (prefix == null && identities.isEmpty()) {
                throw CommandFailure.invalid("Give a PREFIX or --by. The prefix '' rewinds the whole store.");
            }
            if (!admin) {
                KeyValueClient store = invocation.store();
                rewind(
                        invocation,
                        RevisionArgument.revision(when, store::revisionAt),
                        store.status().revision(),
                        store::run);
                return;
            }
            try (Administrator administrator = invocation.administerStore()) {
                KeyValueAdministrator store = new KeyValueAdministrator(administrator);
                rewind(
                        invocation,
                        RevisionArgument.revision(when, store::revisionAt),
                        store.status().revision(),
                        store::run);
            }
        }

        private void rewind(Invocation invocation, long to, long from, Function<Rewind, Rewound> store)
                throws IOException {
            Rewind rewind = Rewind.of(Range.prefix(prefix == null ? "" : prefix), to);
            for (String identity : identities) {
                rewind = rewind.by(identity);
            }
            rewind = lapsed ? rewind.withLapsedKeys() : rewind;
            Rewound done;
            try {
                done = store.apply(dry ? rewind.dryRun() : rewind);
            } catch (QuorateException | HistoryGoneException e) {
                throw CommandFailure.of(e).prefixedWith("The rewind to revision " + to + " is not complete.");
            }
            List<String> someLeft =
                    done.someLeft().stream().map(TerminalText::escape).toList();
            StringBuilder text = new StringBuilder(dry ? "Would rewind " : "Rewound ")
                    .append(done.restored() + (done.restored() == 1 ? " key" : " keys") + " from revision " + from
                            + " to " + to + ".");
            if (!identities.isEmpty() && done.restored() + done.lapsed() + done.left() == 0) {
                invocation.note("Warning: nothing by " + TerminalText.oneLine(String.join(" or ", identities))
                        + " is left to rewind. Check the name with `kv history`.");
            }
            if (done.lapsed() > 0) {
                text.append("\nKeys whose leases have ended, which --lapsed brings back: " + done.lapsed() + ".");
            }
            if (done.left() > 0) {
                text.append("\nKeys left because others have written them since: " + done.left() + ".");
                someLeft.forEach(key -> text.append("\n  ").append(key));
            }
            invocation.result(
                    JsonObject.ok()
                            .with("restored", done.restored())
                            .with("lapsed", done.lapsed())
                            .with("left", done.left())
                            .with("someLeft", someLeft)
                            .with("from", from)
                            .with("to", to),
                    text.toString());
        }
    }
}
