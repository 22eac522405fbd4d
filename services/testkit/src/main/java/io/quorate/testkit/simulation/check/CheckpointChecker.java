package io.quorate.testkit.simulation.check;

import io.quorate.crypto.Digest;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The checkpoints of one instance have one digest, as do its audits and backups, and each holds a state of the one history. */
public final class CheckpointChecker {
    private final Histories histories;
    private final Consumer<String> violations;
    private final Map<Long, Digest> digests = new HashMap<>();
    private final Map<Long, Digest> audits = new HashMap<>();
    private final Map<Long, Long> states = new TreeMap<>();
    private final Map<Integer, Long> excusedThrough = new HashMap<>();

    public CheckpointChecker(Histories histories, Consumer<String> violations) {
        this.histories = histories;
        this.violations = violations;
    }

    /** A replica may keep a wrong state only if it was planted in that very replica. */
    public void onPublish(int replica, long instance, Digest digest, long state) {
        if (histories.isPlantedIn(state, replica)) {
            return;
        }
        requireTrue(replica, instance, state);
        agree(digests, replica, instance, digest);
    }

    /** The replica's audits up to this instance may show a state that was planted in it. */
    public void excuse(int replica, long throughInstance) {
        excusedThrough.put(replica, throughInstance);
    }

    /**
     * A replica reports the digest of an audit or a backup. Neither is that of a checkpoint: an audit's digest then joins
     * the state, and a backup lacks the results.
     */
    public void onAudit(int replica, long instance, Digest digest) {
        if (instance > excusedThrough.getOrDefault(replica, 0L)) {
            agree(audits, replica, instance, digest);
        }
    }

    /** A client has fetched a whole backup from a correct replica. */
    public void onBackup(int replica, long instance, long state) {
        if (!histories.isPlantedIn(state, replica)) {
            requireTrue(replica, instance, state);
        }
    }

    private void requireTrue(int replica, long instance, long state) {
        if (histories.length(state) < 0) {
            violations.accept("Replica " + replica + " kept a forged state of instance " + instance);
        }
        states.put(instance, state);
    }

    private void agree(Map<Long, Digest> known, int replica, long instance, Digest digest) {
        Digest first = known.putIfAbsent(instance, digest);
        if (first != null && !first.equals(digest)) {
            violations.accept("The state at instance " + instance + " has two digests: " + first + " and, on replica "
                    + replica + ", " + digest);
        }
    }

    public void verify(long finalState) {
        Set<Long> history = histories.path(finalState).keySet();
        states.forEach((instance, state) -> {
            if (state != Histories.EMPTY && !history.contains(state)) {
                violations.accept(
                        "The checkpoint or backup of instance " + instance + " holds a state outside the history");
            }
        });
    }
}
