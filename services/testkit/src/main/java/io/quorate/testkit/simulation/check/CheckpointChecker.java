package io.quorate.testkit.simulation.check;

import io.quorate.crypto.Digest;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Checks that replicas agree on their state. All checkpoints of one instance must have one digest, and so must all its
 * audits and backups. Every checkpoint and backup must hold a state of the history that survives the run, which catches
 * a replica that accepts a forged checkpoint.
 */
public final class CheckpointChecker {
    private final StateTree stateTree;
    private final Consumer<String> violations;
    private final Map<Long, Digest> digests = new HashMap<>();
    private final Map<Long, Digest> audits = new HashMap<>();
    private final Map<Long, Long> states = new TreeMap<>();
    private final Map<Integer, Long> excusedThrough = new HashMap<>();

    public CheckpointChecker(StateTree stateTree, Consumer<String> violations) {
        this.stateTree = stateTree;
        this.violations = violations;
    }

    /**
     * Checks a checkpoint that a replica publishes. It may hold a wrong state only if that state was planted in this
     * same replica.
     */
    public void onPublish(int replica, long instance, Digest digest, long state) {
        if (stateTree.isPlantedIn(state, replica)) {
            return;
        }
        requireTrue(replica, instance, state);
        agree(digests, replica, instance, digest);
    }

    /** Exempts the replica's audits up to this instance, because they may show a state that was planted in it. */
    public void excuse(int replica, long throughInstance) {
        excusedThrough.put(replica, throughInstance);
    }

    /**
     * Checks the digest that a replica reports for an audit or a backup. These are not compared with the digests of
     * checkpoints, which differ: an audit's digest becomes part of the state, and a backup leaves out the results.
     */
    public void onAudit(int replica, long instance, Digest digest) {
        if (instance > excusedThrough.getOrDefault(replica, 0L)) {
            agree(audits, replica, instance, digest);
        }
    }

    /** Checks a whole backup that a client has fetched from a correct replica. */
    public void onBackup(int replica, long instance, long state) {
        if (!stateTree.isPlantedIn(state, replica)) {
            requireTrue(replica, instance, state);
        }
    }

    private void requireTrue(int replica, long instance, long state) {
        if (stateTree.length(state) < 0) {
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
        Set<Long> history = stateTree.path(finalState).keySet();
        states.forEach((instance, state) -> {
            if (state != StateTree.EMPTY && !history.contains(state)) {
                violations.accept(
                        "The checkpoint or backup of instance " + instance + " holds a state outside the history");
            }
        });
    }
}
