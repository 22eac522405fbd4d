package io.quorate.cli.kv;

import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.TerminalText;
import io.quorate.kv.Entry;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Range;
import io.quorate.kv.Snapshot;
import java.io.IOException;
import java.util.Iterator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that read a range of keys. */
final class RangeCommands {
    private RangeCommands() {}

    abstract static class Ranged implements CommandAction {
        @Parameters(arity = "0..1", paramLabel = "PREFIX", description = "Only keys that start with this.")
        String prefix = "";

        @Mixin
        final KvOptions.Bounds bounds = new KvOptions.Bounds();

        @Mixin
        final KvOptions.PastRevision at = new KvOptions.PastRevision();

        Range range() {
            return bounds.within(prefix);
        }
    }

    static long positive(String option, long number) {
        if (number < 1) {
            throw CommandFailure.invalid(option + " must be at least 1.");
        }
        return number;
    }

    @Command(
            name = "scan",
            description = {
                "List entries in key order, as KEY, a tab and VALUE.",
                "Control characters are escaped. Exits with 1 if no key has the prefix."
            },
            footer = "%nExample:%n  quorate kv scan user/ --limit 20%n  quorate kv scan log/ --reverse --limit 1")
    static final class Scan extends Ranged {
        @Option(names = "--limit", paramLabel = "N", description = "At most this many entries.")
        long limit = Long.MAX_VALUE;

        @Option(names = "--reverse", description = "Start with the highest key.")
        boolean reverse;

        @Option(names = "--keys", description = "Print the keys alone.")
        boolean keys;

        @Option(names = "--details", description = EntryPrintFormat.DETAILS_HELP)
        boolean details;

        @Override
        public void run(Invocation invocation) throws IOException {
            positive("--limit", limit);
            if (keys && details) {
                throw CommandFailure.invalid("Give --keys or --details, not both.");
            }
            Range range = reverse ? range().reversed() : range();
            KeyValueClient store = invocation.store();
            try (Snapshot past = at.past(store)) {
                Iterator<Entry> entries =
                        (past == null ? store.scan(range, limit) : past.scan(range, limit)).iterator();
                if (!prefix.isEmpty() && !entries.hasNext()) {
                    throw new CommandFailure(
                            CommandFailure.Kind.NOT_FOUND, "No key matches '" + TerminalText.oneLine(prefix) + "'.");
                }
                (keys ? EntryPrintFormat.KEYS : details ? EntryPrintFormat.DETAILED : EntryPrintFormat.PLAIN)
                        .print(invocation, entries);
            }
        }
    }

    @Command(name = "count", description = "Print the number of keys.", footer = "%nExample:%n  quorate kv count user/")
    static final class Count extends Ranged {
        @Override
        public void run(Invocation invocation) throws IOException {
            try (Snapshot past = at.past(invocation.store())) {
                invocation.result(past == null ? invocation.store().count(range()) : past.count(range()));
            }
        }
    }
}
