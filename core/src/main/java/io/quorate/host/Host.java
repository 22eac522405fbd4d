package io.quorate.host;

import io.quorate.membership.KnownView;
import io.quorate.storage.Storage;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * A replica's surroundings.
 *
 * @param random for nonces, so unpredictable in production
 * @param events called from any of the replica's threads
 */
public record Host(
        Keys keys,
        KnownView known,
        ReplicaSettings settings,
        Clock clock,
        RandomGenerator random,
        Network network,
        Storage storage,
        Consumer<Event> events,
        Probe probe) {
    /** A host that nobody measures. */
    public Host(
            Keys keys,
            KnownView known,
            ReplicaSettings settings,
            Clock clock,
            RandomGenerator random,
            Network network,
            Storage storage,
            Consumer<Event> events) {
        this(keys, known, settings, clock, random, network, storage, events, Probe.NONE);
    }

    public int self() {
        return keys.self();
    }

    public long now() {
        return clock.monotonicMillis();
    }

    /** This host, with one more listener to its events. */
    public Host alsoTelling(Consumer<Event> listener) {
        return new Host(keys, known, settings, clock, random, network, storage, events.andThen(listener), probe);
    }

    public void count(Event event) {
        events.accept(event);
    }

    /** Counts an invalid message against a replica, or {@link Probe#CLIENTS}. */
    public void reject(int sender) {
        count(Event.REJECTED_MESSAGE);
        probe.onRejected(sender);
    }
}
