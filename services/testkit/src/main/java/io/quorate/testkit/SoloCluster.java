package io.quorate.testkit;

import io.quorate.Client;
import io.quorate.ConfigurationException;
import io.quorate.Service;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.testkit.solo.SoloClient;
import io.quorate.testkit.solo.SoloReplica;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;

/**
 * One copy of a service behind real {@link Client}s, with no threads, sockets or files, and a clock that the test moves.
 * Commands, timers, parked commands and notices run through a replica's own code, on the calling thread. Thread-safe.
 *
 * <pre>{@code
 * SoloCluster<Queue> cluster = SoloCluster.of(Queue::new);
 * CompletableFuture<byte[]> taken = cluster.client("ada").submit(take, Duration.ofMinutes(1));
 * cluster.restart();
 * cluster.advance(Duration.ofSeconds(5));
 * }</pre>
 *
 * <p>A future is complete on return, unless its command is parked. Then it completes during the call that answers it, or
 * fails once {@link #advance} passes its deadline. A blocking call waits for another thread to do either, or until that
 * long has really passed. Sessions never expire. Clients have no status, audit or backup, and the replica's id is 0.
 */
public final class SoloCluster<S extends Service> implements AutoCloseable {
    private final SoloReplica<S> solo;

    private SoloCluster(SoloReplica<S> solo) {
        this.solo = solo;
    }

    /** Starts a cluster. The supplier makes a new, empty copy at each call. */
    public static <S extends Service> SoloCluster<S> of(Supplier<S> services) {
        return new SoloCluster<>(new SoloReplica<>(services));
    }

    /**
     * A new client with this identity, and a session of its own, which closing it ends.
     *
     * @throws ConfigurationException if the name is the administrator's
     */
    public Client client(String name) {
        if (name.equals(IdentityKeyUpdate.ADMINISTRATOR)) {
            throw new ConfigurationException(name + " is the administrator's name.");
        }
        return new SoloClient(solo, name);
    }

    /** Runs a command as the administrator, as {@link io.quorate.Administrator#invoke} does. */
    public byte[] administer(byte[] command) {
        try (Client administrator = new SoloClient(solo, IdentityKeyUpdate.ADMINISTRATOR)) {
            return administrator.invoke(command);
        }
    }

    /** The agreed time, which only {@link #advance} and {@link #jumpClocks} move. */
    public Instant time() {
        return solo.time();
    }

    /**
     * Moves the agreed time forward. Each timer that falls due on the way fires at its own due time.
     *
     * @throws IllegalArgumentException if the duration is negative
     */
    public void advance(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("Agreed time cannot go back, as by " + duration + ".");
        }
        solo.advance(duration.toMillis());
    }

    /**
     * Sets the replicas' clocks ahead or, by a negative duration, back, while no real time passes. See {@link
     * io.quorate.Step#date} and {@link io.quorate.Step#timeSkipped} for what the service then sees.
     */
    public void jumpClocks(Duration duration) {
        solo.jumpClocks(duration.toMillis());
    }

    /**
     * Sets {@link io.quorate.Step#memoryBudget}, as if the replicas had announced other heaps. At first it is that of a
     * heap of 4 GiB. The limits on timers and parked commands follow it, as in a real cluster.
     *
     * @throws IllegalArgumentException unless it is from 1 byte to 1 PiB
     */
    public void setMemoryBudget(long bytes) {
        if (bytes < 1 || bytes > 1L << 50) {
            throw new IllegalArgumentException("A memory budget is from 1 byte to 1 PiB, not " + bytes + " bytes.");
        }
        solo.setMemoryBudget(bytes);
    }

    /** Closes the service, and goes on with a new copy that is restored from its snapshot. Clients keep their sessions. */
    public void restart() {
        solo.restart();
    }

    /** What {@link Service#snapshot} writes now. */
    public byte[] snapshot() {
        return solo.snapshot();
    }

    /** The current copy, which {@link #restart} replaces. Use it only while no other thread calls the cluster. */
    public S service() {
        return solo.service();
    }

    /** Closes the service. */
    @Override
    public void close() {
        solo.close();
    }
}
