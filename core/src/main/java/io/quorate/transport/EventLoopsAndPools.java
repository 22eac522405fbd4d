package io.quorate.transport;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.quorate.crypto.Digest;
import io.quorate.flowcontrol.FlowControl;
import io.quorate.flowcontrol.FlowLimits;
import io.quorate.identity.PartyIdentity;
import io.quorate.transport.socket.IoLoop;
import io.quorate.transport.socket.NetworkPlatform;
import io.quorate.transport.tls.ClusterTrustManager;
import io.quorate.transport.tls.TlsContext;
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
final class EventLoopsAndPools implements AutoCloseable {
    private final NetworkPlatform platform;
    private final Digest genesis;
    private final ClusterTrustManager trust;
    private final FlowControl flowControl;
    private final TlsContext dialing;
    private final IoLoop homeLoop;
    private final List<IoLoop> spare = new ArrayList<>();
    private final AtomicInteger nextSpare = new AtomicInteger();
    private final ExecutorService lookUps;
    private volatile boolean closing;

    /** A client's threads are daemons, and it has no spare loops. A replica's event loops keep the JVM alive. */
    EventLoopsAndPools(
            NetworkPlatform platform,
            PartyIdentity identity,
            ClusterTrustManager trust,
            FlowLimits limits,
            String name,
            boolean client) {
        this.platform = platform;
        this.genesis = identity.genesis().id();
        this.trust = trust;
        this.flowControl = new FlowControl(limits);
        this.dialing = TlsContext.dialing(platform, identity, trust);
        this.homeLoop = new IoLoop(platform, name + (client ? "-io" : "-ordering"), client);
        for (int i = 0; !client && i < platform.spareLoops(); i++) {
            spare.add(new IoLoop(platform, name + "-io", false));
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

    NetworkPlatform platform() {
        return platform;
    }

    Digest genesis() {
        return genesis;
    }

    ClusterTrustManager trust() {
        return trust;
    }

    FlowControl flowControl() {
        return flowControl;
    }

    TlsContext dialing() {
        return dialing;
    }

    /** The home loop, on which all messages are delivered, whichever loop has read them. */
    IoLoop homeLoop() {
        return homeLoop;
    }

    /** The spare loops in turn, or the home loop if there are none. */
    IoLoop spareLoop() {
        return spare.isEmpty() ? homeLoop : spare.get(Math.floorMod(nextSpare.getAndIncrement(), spare.size()));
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
        spare.forEach(IoLoop::close);
        homeLoop.close();
        dialing.close();
    }
}
