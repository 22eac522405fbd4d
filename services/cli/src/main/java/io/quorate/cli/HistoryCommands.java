package io.quorate.cli;

import io.quorate.QuorateException;
import io.quorate.kv.Entry;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Range;
import io.quorate.kv.Rewound;
import java.io.IOException;
import java.util.Iterator;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that need retention. */
final class HistoryCommands {
    private HistoryCommands() {}

    @Command(
            name = "history",
            description = {
                "List a key's kept versions, newest first: revision, time, writer, put or delete, key and value.",
                "It needs retention. Exits with 1 if there are none."
            },
            footer = "%nExample:%n  quorate kv history config/limit --limit 5")
    static final class History extends KeyCommands.Keyed {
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
            EntryForm.DETAILED.print(invocation, versions);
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
    static final class Rewind implements Action {
        @Parameters(arity = "0..1", paramLabel = "PREFIX", description = "Only keys that start with this; '' is all.")
        @Nullable
        String prefix;

        @Option(
                names = "--to",
                required = true,
                paramLabel = "WHEN",
                description = "Undo what came after " + Moment.FORMS + ".")
        String when = "";

        @Option(
                names = "--by",
                paramLabel = "NAME",
                description = "Only this identity's changes. Later ones by others stay.")
        @Nullable
        String identity;

        @Mixin
        final KvOptions.Once once = new KvOptions.Once();

        @Override
        public void run(Invocation invocation) throws IOException {
            if (prefix == null && identity == null) {
                throw Failure.invalid("Give a PREFIX or --by. The prefix '' rewinds the whole store.");
            }
            KeyValueClient store = once.store(invocation);
            Range range = Range.prefix(prefix == null ? "" : prefix);
            long revision = Moment.revision(when, store);
            long before = store.status().revision();
            Rewound rewound;
            try {
                rewound = identity == null ? store.rewind(range, revision) : store.rewind(range, revision, identity);
            } catch (QuorateException e) {
                throw Failure.of(e)
                        .after("The rewind to revision " + revision + " is not complete, and can be run again.");
            }
            invocation.result(
                    Json.ok()
                            .with("restored", rewound.restored())
                            .with("left", rewound.left())
                            .with("from", before)
                            .with("to", revision),
                    "Rewound " + rewound.restored() + (rewound.restored() == 1 ? " key" : " keys") + " from revision "
                            + before + " to " + revision + "."
                            + (rewound.left() == 0
                                    ? ""
                                    : " Left " + rewound.left() + " that others have written since."));
        }
    }
}
