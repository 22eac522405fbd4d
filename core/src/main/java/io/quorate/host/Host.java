package io.quorate.host;

import io.quorate.membership.KnownView;
import io.quorate.storage.Storage;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;

/**
 * A replica's surroundings.
 *
 * @param random for nonces, so unpredictable in production
 * @param events called from any of the replica's threads
 * @param rejections hears the sender of each invalid message, on any thread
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
        Probe probe,
        IntConsumer rejections) {
    /** A host that keeps no accounts. */
    public Host(
            Keys keys,
            KnownView known,
            ReplicaSettings settings,
            Clock clock,
            RandomGenerator random,
            Network network,
            Storage storage,
            Consumer<Event> events,
            Probe probe) {
        this(keys, known, settings, clock, random, network, storage, events, probe, sender -> {});
    }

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

    /** This host, with another way to the network and another listener to its rejections. */
    public Host through(Network metered, IntConsumer rejected) {
        return new Host(keys, known, settings, clock, random, metered, storage, events, probe, rejected);
    }

    public void count(Event event) {
        events.accept(event);
    }

    /** Counts an invalid message against a replica, or {@link Probe#CLIENTS}. */
    public void reject(int sender) {
        count(Event.REJECTED_MESSAGE);
        probe.onRejected(sender);
        rejections.accept(sender);
    }
}
