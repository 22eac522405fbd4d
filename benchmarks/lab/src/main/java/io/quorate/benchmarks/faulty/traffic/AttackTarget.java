package io.quorate.benchmarks.faulty.traffic;

import static java.util.Objects.requireNonNull;

import io.quorate.identity.PartyIdentity;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/**
 * The cluster that an {@link AttackerMain} works against: its running replicas and its current leader. It also counts what
 * the attacker has sent, for the final summary. Thread-safe.
 */
final class AttackTarget {
    final LongAdder connections = new LongAdder();
    final LongAdder sentMessages = new LongAdder();
    final LongAdder sentBytes = new LongAdder();
    final LongAdder discardedBytes = new LongAdder();
    final LongAdder executedBundles = new LongAdder();

    private final List<Integer> running;
    private volatile int leader;

    AttackTarget(List<Integer> running, int leader) {
        this.running = running;
        this.leader = leader;
    }

    static Member member(PartyIdentity identity, int id) {
        View view = identity.genesis().view();
        return requireNonNull(view.member(id));
    }

    /** The ids of the replicas that accept connections. */
    List<Integer> running() {
        return running;
    }

    int leader() {
        return leader;
    }

    List<Integer> followers() {
        int leading = leader;
        return running.stream().filter(id -> id != leading).toList();
    }

    void onLeader(int id) {
        leader = id;
    }

    @Override
    public String toString() {
        return "sent " + sentMessages + " messages and " + sentBytes.sum() / 1_000_000 + " MB on " + connections
                + " connections, discarded " + discardedBytes.sum() / 1_000_000 + " MB, and had " + executedBundles
                + " bundles executed";
    }
}
