package io.quorate.host;

import io.quorate.membership.KnownView;
import io.quorate.storage.Storage;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * Everything that a replica's deterministic logic can use of the outside world. Production fills it with sockets, files
 * and real time, and the simulator with seeded stand-ins, so both run the same code.
 *
 * @param known the newest view that has been proven to this replica
 * @param random the source of nonces, which must be unpredictable in production
 * @param events is told of each counted event, from any of the replica's threads
 * @param penalties is told of each invalid message from a peer
 */
public record ReplicaHost(
        ReplicaKeys keys,
        KnownView known,
        ReplicaSettings settings,
        ReplicaClock clock,
        RandomGenerator random,
        ReplicaNetwork network,
        Storage storage,
        Consumer<CountedEvent> events,
        MetricsProbe probe,
        PeerPenalties penalties) {
    /** A host that keeps no accounts. */
    public ReplicaHost(
            ReplicaKeys keys,
            KnownView known,
            ReplicaSettings settings,
            ReplicaClock clock,
            RandomGenerator random,
            ReplicaNetwork network,
            Storage storage,
            Consumer<CountedEvent> events,
            MetricsProbe probe) {
        this(keys, known, settings, clock, random, network, storage, events, probe, PeerPenalties.NONE);
    }

    /** A host that nobody measures. */
    public ReplicaHost(
            ReplicaKeys keys,
            KnownView known,
            ReplicaSettings settings,
            ReplicaClock clock,
            RandomGenerator random,
            ReplicaNetwork network,
            Storage storage,
            Consumer<CountedEvent> events) {
        this(keys, known, settings, clock, random, network, storage, events, MetricsProbe.NONE);
    }

    public int self() {
        return keys.self();
    }

    public long now() {
        return clock.monotonicMillis();
    }

    /** Returns this host with a network and penalties that charge the replica's accounts. */
    public ReplicaHost withAccounts(ReplicaNetwork metered, PeerPenalties charged) {
        return new ReplicaHost(keys, known, settings, clock, random, metered, storage, events, probe, charged);
    }

    public void count(CountedEvent event) {
        events.accept(event);
    }

    /** Counts an invalid message from a peer in the metrics, and penalizes that peer. */
    public void reject(int peer) {
        countRejection(peer);
        penalties.onInvalidMessage(peer);
    }

    /** Counts an invalid message from a client in the metrics. The caller charges the account of the client's identity. */
    public void countClientRejection() {
        countRejection(MetricsProbe.CLIENTS);
    }

    private void countRejection(int sender) {
        count(CountedEvent.REJECTED_MESSAGE);
        probe.onRejected(sender);
    }
}
