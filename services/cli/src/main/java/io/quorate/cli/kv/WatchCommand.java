package io.quorate.cli.kv;

import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.kv.Entry;
import io.quorate.kv.Range;
import io.quorate.kv.Watch;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * {@code quorate kv watch}: prints each change of a key or a prefix as it happens. In the shell, where a command has
 * one result, the watch must have an end and its changes form one list.
 */
@Command(
        name = "watch",
        description = {
            "Print each change as it happens: revision, time, writer, put or delete, key and value.",
            "With --json each change is one line. Exits with 4 if changes were dropped before it read them."
        },
        footer =
                "%nExample:%n  quorate kv watch --prefix config/%n  quorate kv watch job/7 --from-revision 42 --count 1")
final class WatchCommand implements CommandAction {
    @Parameters(arity = "0..1", paramLabel = "KEY", description = "The one key to watch.")
    @Nullable
    String key;

    @Option(names = "--prefix", paramLabel = "PREFIX", description = "Watch the keys that start with this; '' is all.")
    @Nullable
    String prefix;

    @Option(names = "--from-revision", paramLabel = "N", description = "Start with this revision. Default: the next.")
    @Nullable
    Long fromRevision;

    @Option(names = "--count", paramLabel = "N", description = "End after this many changes.")
    long count = Long.MAX_VALUE;

    @Option(names = "--for", paramLabel = "TIME", description = "End after this long.")
    @Nullable
    Duration duration;

    @Override
    public void run(Invocation invocation) throws IOException, InterruptedException {
        Range range = range();
        RangeCommands.positive("--count", count);
        if (invocation.isShell() && count == Long.MAX_VALUE && duration == null) {
            throw CommandFailure.invalid("In the shell a watch needs --count or --for.");
        }
        // Ask for the status even if a revision was given. A watch waits silently for a cluster that is down, so a
        // wrong directory would look like an idle store.
        long next = invocation.store().status().revision() + 1;
        long from = fromRevision == null ? next : fromRevision;
        try (Watch watch = invocation.store().watch(range, from)) {
            Iterator<Entry> changes = changes(watch);
            if (invocation.isShell()) {
                EntryPrintFormat.DETAILED.print(invocation, changes);
                return;
            }
            invocation.note("Watching from revision " + from + ".");
            while (changes.hasNext()) {
                Entry change = changes.next();
                invocation.result(EntryPrintFormat.DETAILED.json(change), EntryPrintFormat.DETAILED.line(change));
                invocation.out().flush();
                invocation.out().begin();
            }
        }
    }

    private Range range() {
        if (key != null && prefix == null) {
            return Range.key(key);
        }
        if (key == null && prefix != null) {
            return Range.prefix(prefix);
        }
        throw CommandFailure.invalid("Give either a KEY or --prefix.");
    }

    private Iterator<Entry> changes(Watch watch) {
        long startNanos = System.nanoTime();
        return Stream.generate(() -> {
                    try {
                        if (duration == null) {
                            return Optional.of(watch.next());
                        }
                        Duration left = duration.minusNanos(System.nanoTime() - startNanos);
                        return left.isNegative() ? Optional.<Entry>empty() : watch.poll(left);
                    } catch (InterruptedException e) {
                        throw CommandFailure.of(e);
                    }
                })
                .limit(count)
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .iterator();
    }
}
