package io.quorate.transport;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.quorate.crypto.Digest;
import io.quorate.flow.Flow;
import io.quorate.flow.FlowLimits;
import io.quorate.identity.Identity;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Holds what all the connections of one replica or client share: the event loops, the TLS context for dialling, the
 * trust manager and the flow-control pools.
 */
final class Station implements AutoCloseable {
    private final Platform platform;
    private final Digest genesis;
    private final Trust trust;
    private final Flow flow;
    private final Tls dialing;
    private final Loop home;
    private final List<Loop> spare = new ArrayList<>();
    private final AtomicInteger nextSpare = new AtomicInteger();
    private final ExecutorService lookUps;
    private volatile boolean closing;

    /** A client's threads are daemons, and it has no spare loops. A replica's event loops keep the JVM alive. */
    Station(Platform platform, Identity identity, Trust trust, FlowLimits limits, String name, boolean client) {
        this.platform = platform;
        this.genesis = identity.genesis().id();
        this.trust = trust;
        this.flow = new Flow(limits);
        this.dialing = Tls.dialing(platform, identity, trust);
        this.home = new Loop(platform, name + (client ? "-io" : "-ordering"), client);
        for (int i = 0; !client && i < platform.spareLoops(); i++) {
            spare.add(new Loop(platform, name + "-io", false));
        }
        // A thread for each look-up under way, so that one slow name delays no other. A dialer has at most one.
        lookUps = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                2,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                new DefaultThreadFactory(name + "-names", true));
    }

    Platform platform() {
        return platform;
    }

    Digest genesis() {
        return genesis;
    }

    Trust trust() {
        return trust;
    }

    Flow flow() {
        return flow;
    }

    Tls dialing() {
        return dialing;
    }

    /** The home loop, on which all messages are delivered, whichever loop has read them. */
    Loop home() {
        return home;
    }

    /** The spare loops in turn, or the home loop if there are none. */
    Loop spareLoop() {
        return spare.isEmpty() ? home : spare.get(Math.floorMod(nextSpare.getAndIncrement(), spare.size()));
    }

    void lookUp(Runnable task) {
        try {
            lookUps.execute(task);
        } catch (RejectedExecutionException e) {
            if (!closing) {
                throw e;
            }
        }
    }

    boolean isClosing() {
        return closing;
    }

    /** From now on no connection is made. */
    void beginClosing() {
        closing = true;
    }

    @Override
    public void close() {
        beginClosing();
        lookUps.shutdownNow();
        spare.forEach(Loop::close);
        home.close();
        dialing.close();
    }
}
