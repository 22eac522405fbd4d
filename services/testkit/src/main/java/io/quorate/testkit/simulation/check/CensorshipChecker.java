package io.quorate.testkit.simulation.check;

import io.quorate.crypto.Digest;
import io.quorate.storage.LogRecord;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** In a calm network, a correct client's bundle is decided within a bound, whoever leads and however. */
public final class CensorshipChecker {
    private record Sent(String client, long millis) {}

    /** The longest waiting first. */
    private final Map<Digest, Sent> waiting = new LinkedHashMap<>();

    /** A correct client sends this bundle for the first time, to one replica after another. */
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
