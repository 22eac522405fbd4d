package io.quorate.cli.cluster;

import io.quorate.UnavailableException;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.TerminalDetector;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Show where each replica stands.",
        footer = "%nExample:%n  quorate status --json%n  quorate status --watch")
public final class StatusCommand implements CommandAction {
    private static final Duration SHORTEST = Duration.ofMillis(100);
    private static final String CLEAR_SCREEN = "\033[H\033[J";

    @Option(names = "--watch", description = "Show it again and again, until Ctrl-C. With --json, a line each time.")
    boolean watch;

    @Option(names = "--every", paramLabel = "TIME", description = "With --watch: how often. Default: 1s.")
    @Nullable
    Duration every;

    @Option(names = "--count", paramLabel = "N", description = "With --watch: stop after this many.")
    @Nullable
    Long count;

    @Override
    public void run(Invocation invocation) throws IOException, InterruptedException {
        if (watch) {
            watch(invocation, every == null ? Duration.ofSeconds(1) : every, count == null ? Long.MAX_VALUE : count);
        } else if (every != null || count != null) {
            throw CommandFailure.invalid("--every and --count go with --watch.");
        } else {
            StatusTable table = StatusTable.of(invocation.client().status());
            invocation.result(table.json(), table.text());
        }
    }

    private static void watch(Invocation invocation, Duration pause, long times)
            throws IOException, InterruptedException {
        if (pause.compareTo(SHORTEST) < 0 || times < 1) {
            throw CommandFailure.invalid("--every is at least 100ms, and --count at least 1.");
        }
        boolean terminal = TerminalDetector.isTerminal();
        long dueNanos = System.nanoTime();
        for (long shown = 0; shown < times; shown++) {
            TimeUnit.NANOSECONDS.sleep(dueNanos - System.nanoTime());
            dueNanos = System.nanoTime() + pause.toNanos();
            StatusTable table = look(invocation);
            String before = terminal ? CLEAR_SCREEN : shown == 0 ? "" : "\n";
            invocation.result(
                    table.json(), before + Instant.now().truncatedTo(ChronoUnit.SECONDS) + "\n" + table.text());
            invocation.out().flush();
        }
    }

    /**
     * Fetches the status. An unavailable cluster is shown as a result, so that an outage does not end {@code --watch}.
     */
    private static StatusTable look(Invocation invocation) {
        try {
            return StatusTable.of(invocation.client().status());
        } catch (UnavailableException e) {
            CommandFailure failure = CommandFailure.of(e);
            return new StatusTable(failure.toJson(), failure.message());
        }
    }
}
