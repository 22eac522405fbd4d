package io.quorate.testkit.simulation.check;

import io.quorate.crypto.Digest;
import io.quorate.protocol.vote.LogRecord;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Checks that no leader can censor a correct client. While the network is healthy, each bundle of such a client must be
 * decided within a time limit, whoever leads.
 */
public final class CensorshipChecker {
    private record Sent(String client, long millis) {}

    /** The bundles that are not yet decided, oldest first. */
    private final Map<Digest, Sent> waiting = new LinkedHashMap<>();

    /**
     * Records that a correct client sends a bundle. Only the first call for a bundle counts, since it goes to each
     * replica in turn.
     */
    public void onSent(String client, Digest bundle, long nowMillis) {
        waiting.putIfAbsent(bundle, new Sent(client, nowMillis));
    }

    public void onAppend(LogRecord record) {
        if (!waiting.isEmpty() && record instanceof LogRecord.Decided decided) {
            decided.decision().batch().header().bundles().forEach(waiting::remove);
        }
    }

    /** Says which bundle has waited too long, if one has. */
    public Optional<String> overdue(long nowMillis, long mostMillis) {
        return waiting.values().stream()
                .findFirst()
                .filter(sent -> nowMillis - sent.millis > mostMillis)
                .map(sent -> "A bundle of " + sent.client + " is not ordered within " + mostMillis + " ms");
    }
}
