package io.quorate.testkit.simulation.check;

import io.quorate.crypto.Digest;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LogRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Checks agreement, the basic safety property: every replica logs the same batch for each instance, and each batch
 * names the digest of the one before it.
 */
public final class DecisionChecker {
    private final Consumer<String> violations;
    private final Map<Long, Digest> digests = new HashMap<>(Map.of(0L, Digest.ZERO));
    private final NavigableMap<Long, Decision> decisions = new TreeMap<>();

    public DecisionChecker(Consumer<String> violations) {
        this.violations = violations;
    }

    public void onAppend(int replica, LogRecord record) {
        if (record instanceof LogRecord.Decided decided) {
            BatchHeader header = decided.decision().batch().header();
            agree(replica, header.instance(), header.digest());
            agree(replica, header.instance(), decided.decision().certificate().digest());
            agree(replica, header.instance() - 1, header.previous());
            decisions.putIfAbsent(header.instance(), decided.decision());
        } else if (record instanceof LogRecord.Skipped skipped) {
            agree(replica, skipped.decision().instance(), skipped.decision().digest());
        }
    }

    /** The last instance that any replica has decided. */
    public long highest() {
        return decisions.isEmpty() ? 0 : decisions.lastKey();
    }

    public List<Decision> after(long instance) {
        return List.copyOf(decisions.tailMap(instance, false).values());
    }

    private void agree(int replica, long instance, Digest digest) {
        Digest first = digests.putIfAbsent(instance, digest);
        if (first != null && !first.equals(digest)) {
            violations.accept("Two histories: replica " + replica + " has " + digest + " for instance " + instance
                    + ", which was decided as " + first);
        }
    }
}
