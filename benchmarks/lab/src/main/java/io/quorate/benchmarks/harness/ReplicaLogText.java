package io.quorate.benchmarks.harness;

import java.time.Instant;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The text of a replica's log file, from which the experiments read the timings of checkpoints, state transfers and
 * restores. Its patterns must follow any change in the wording of those log lines.
 */
public record ReplicaLogText(String text) {
    /** One replica's pause for one checkpoint. */
    public record Pause(int replica, long startMillis, long millis, long bytes) {}

    /** Starts the line on which a service that times its restores reports one. The milliseconds follow. */
    public static final String RESTORED = "The store was restored in ";

    private static final int TAIL_LINES = 15;
    private static final Pattern CHECKPOINT =
            Pattern.compile("(?m)^(\\S+) .*Replica (\\d+) checkpointed instance \\d+: (\\d+) bytes in (\\d+) ms");
    private static final Pattern TRANSFER = Pattern.compile("has a vouched state of instance \\d+, after (\\d+) ms");
    private static final Pattern FETCH = Pattern.compile("checkpoint of instance \\d+: \\d+ of (\\d+) bytes");
    private static final Pattern RESTORE = Pattern.compile(RESTORED + "(\\d+) ms");

    public List<Pause> checkpoints() {
        return CHECKPOINT
                .matcher(text)
                .results()
                .map(found -> new Pause(
                        Integer.parseInt(found.group(2)),
                        Instant.parse(found.group(1)).toEpochMilli() - number(found, 4),
                        number(found, 4),
                        number(found, 3)))
                .toList();
    }

    /** How long each finished state transfer took. */
    public List<Long> transferMillis() {
        return numbers(TRANSFER);
    }

    /** The size of the checkpoint that a transfer last asked for; 0 if there was none. */
    public long fetchedBytes() {
        return numbers(FETCH).stream().reduce(0L, (earlier, later) -> later);
    }

    /** The last lines, each indented on a line of its own, for a message about a replica that has exited. */
    public String tail() {
        List<String> lines = text.lines().toList();
        return "\n  " + String.join("\n  ", lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size()));
    }

    public List<Long> restoreMillis() {
        return numbers(RESTORE);
    }

    /** What has been added since an earlier reading. */
    public ReplicaLogText since(ReplicaLogText earlier) {
        return new ReplicaLogText(text.substring(earlier.text.length()));
    }

    private List<Long> numbers(Pattern pattern) {
        return pattern.matcher(text).results().map(found -> number(found, 1)).toList();
    }

    private static long number(MatchResult found, int group) {
        return Long.parseLong(found.group(group));
    }
}
